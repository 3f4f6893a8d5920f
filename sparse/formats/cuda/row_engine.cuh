// Included by sparse/formats/row_engine.hpp.
#pragma once

namespace krylite::on_gpu {

/// Calls visit(value, column) for this thread's share of the row.
template <class Layout, class Visit>
__device__ __forceinline__ void visit_share(const Layout& layout, unsigned slot, Visit&& visit) {
    if (slot >= layout.rows) return;
    if constexpr (Layout::has_lanes) {
        layout.for_entries(slot, threadIdx.x & (layout.lanes - 1), visit);
    } else {
        layout.for_entries(slot, visit);
    }
}

enum class FusedDots { no_dots, one_dot, all_dots };

/// Inner products and complex numbers need more registers, so fewer blocks run at once.
template <class Layout, class T, FusedDots What>
constexpr int resident_blocks =
    greater(1, (Layout::resident_blocks - Layout::resident_blocks * int(What) / 4) / (is_complex<T> ? 2 : 1));

/// Each block takes one short run of tiles. Blocks that stayed for many turns would drift apart, and then miss each
/// other's reads of x in the cache.
template <class Layout, class T, FusedDots What>
__global__ void __launch_bounds__(Layout::block_threads, resident_blocks<Layout, T, What>)
    rows_kernel(Pass pass, const __grid_constant__ Layout layout, const __grid_constant__ RowProduct<T> job, int run,
                bool sums_up) {
    using Sums = std::conditional_t<What == FusedDots::all_dots, Dots<T>, Wide<T>>;
    pass.begin();
    if (pass.stop_mask.closed()) return;
    const int lane_bits = __ffs(layout.lanes) - 1;
    const unsigned teams = Layout::has_lanes ? blockDim.x >> lane_bits : Layout::block_threads;
    unsigned slot = blockIdx.x * run * teams + (threadIdx.x >> lane_bits);
    Terms<Sums> dots{};
#pragma unroll 1
    for (int tile = 0; tile < run; ++tile, slot += teams) {
        if (!Layout::has_lanes && slot >= layout.rows) break;
        // These loads go out before the row's, so that no wait follows it.
        const bool owns = slot < layout.rows && (threadIdx.x & (layout.lanes - 1)) == 0;
        const Index row = owns ? layout.row_in(slot) : 0;
        const unsigned marks = job.remainder.marks_around(row);
        const T u = What != FusedDots::no_dots ? load(job.dots.u.data + row) : T(0);
        const T v = What == FusedDots::all_dots ? load(job.dots.v.data + row) : T(0);
        // Only single precision, in which multigrid smooths, has the registers to fetch these early too.
        constexpr bool finishes_early = What == FusedDots::no_dots && sizeof(T) == 4;
        const auto finish = finishes_early ? job.epilogue_of({row, 0}) : typename RowProduct<T>::Epilogue{};
        RowSum<T> share{job.x.data};
        visit_share(layout, slot, share);
        T sum = sum_lanes(share.sum, layout.lanes);
        if (!owns) continue;
        if ((marks >> (row & 31) & 1) != 0) sum = job.remainder.amend(sum, {row, 0});
        job.y.data[row] = finishes_early ? finish(sum) : What == FusedDots::no_dots ? job.result(sum, {row, 0}) : sum;
        if constexpr (What == FusedDots::one_dot) dots.merge(Terms<Sums>::of(inner(u, sum)), Add{});
        if constexpr (What == FusedDots::all_dots) dots.merge(Terms<Sums>::of(Dots<T>::of(sum, u, v)), Add{});
    }
    if constexpr (What != FusedDots::no_dots) {
        if (sums_up) return merge_grid(pass, dots, Add{}, [&](const Sums& sums) { job.dots.result[0] = {sums}; });
        merge_block(dots, Add{});
        if (threadIdx.x == 0) reinterpret_cast<Sums*>(pass.scratch->of_block)[blockIdx.x] = dots.sums();
    }
}

/// Several vectors at once: each entry of the matrix is read once for all of them.
template <class Layout, class T>
__global__ void __launch_bounds__(block_size)
    columns_kernel(Pass pass, const __grid_constant__ Layout layout, const __grid_constant__ RowProduct<T> job) {
    pass.begin();
    if (pass.stop_mask.closed()) return;
    const int columns = job.x.shape.columns;
    const unsigned slot = blockIdx.x * (block_size / layout.lanes) + threadIdx.x / layout.lanes;
    T sum[max_columns] = {};
    visit_share(layout, slot, [&](T value, Index j) {
#pragma unroll
        for (int c = 0; c < max_columns; ++c) sum[c] += value * (c < columns ? load(job.x.column(c) + j) : T(0));
    });
    const bool owns = slot < layout.rows && threadIdx.x % layout.lanes == 0;
    const Index row = owns ? layout.row_in(slot) : 0;
#pragma unroll
    for (int c = 0; c < max_columns; ++c) {
        sum[c] = sum_lanes(sum[c], layout.lanes);
        if (!owns || c >= columns) continue;
        job.y[{row, c}] = job.result(job.remainder.has(row) ? job.remainder.amend(sum[c], {row, c}) : sum[c], {row, c});
    }
}

/// Adds up what the blocks of a large launch left in `Scratch::of_block`. Meeting at a counter would hold each up.
template <class T>
void sum_of_blocks(const Device& device, Index blocks, const DotRequest<T>& dots);

template <FusedDots What, class Layout, class T>
void launch_rows(const Device& device, const Layout& layout, const RowProduct<T>& job, int csr_threads) {
    const int threads = Layout::has_lanes ? csr_threads : Layout::block_threads;
    const Offset tiles = divide_up(Offset{layout.rows} * layout.lanes, threads);
    const Offset one_wave = Offset{device.native.multiprocessors} * 2048 / threads;
    Offset run = tiles <= 4 * one_wave        ? 1
                 : What == FusedDots::no_dots ? Layout::tiles_per_block
                                              : Layout::tiles_with_dots;
    if (What != FusedDots::no_dots) run = greater(run, divide_up(tiles, Scratch::most_blocks));
    const auto blocks = Index(greater<Offset>(1, divide_up(tiles, run)));
    const bool sums_up = blocks <= lesser<Offset>(one_wave, Scratch::most_meeting_blocks);
    launch(device, rows_kernel<Layout, T, What>, {dim3(blocks), threads, 0, true}, layout, job, int(run), sums_up);
    if (What != FusedDots::no_dots && !sums_up) sum_of_blocks(device, blocks, job.dots);
}

template <class Layout, class T>
void run_rows(const Device& device, const Layout& layout, const RowProduct<T>& job, Offset /*entries*/, int threads) {
    if constexpr (Layout::has_fused_kernels) {
        if (job.x.shape.columns > 1) {
            const Grid grid{dim3(divide_up(Offset{layout.rows} * layout.lanes, block_size))};
            return launch(device, columns_kernel<Layout, T>, grid, layout, job);
        }
        if (job.dots.v) return launch_rows<FusedDots::all_dots>(device, layout, job, threads);
        if (job.dots.u) return launch_rows<FusedDots::one_dot>(device, layout, job, threads);
    }
    for (int c = 0; c < job.x.shape.columns; ++c) {
        RowProduct<T> one = job;
        one.x = job.x.slice(c, 1);
        one.y = job.y.slice(c, 1);
        one.w = job.w.slice(c, 1);
        one.remainder.sums = job.remainder.sums.slice(c, 1);
        launch_rows<FusedDots::no_dots>(device, layout, one, threads);
    }
}

}  // namespace krylite::on_gpu
