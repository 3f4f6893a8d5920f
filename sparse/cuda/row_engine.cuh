// Included by sparse/row_engine.hpp.
#pragma once

#include "sparse/row_engine.hpp"

namespace krylite::on_gpu {

constexpr int most_block_threads = 1024;

template <class Layout>
__host__ __device__ __forceinline__ int lanes_of([[maybe_unused]] const Layout& layout) {
    if constexpr (Layout::has_lanes) {
        return layout.lanes;
    } else {
        return 1;
    }
}

/// Calls visit(value, column) for this thread's share of the row.
template <class Layout, class Visit>
__device__ __forceinline__ void visit_share(const Layout& layout, unsigned slot, Visit visit) {
    if (slot >= layout.rows) return;
    if constexpr (Layout::has_lanes) {
        layout.for_entries(slot, threadIdx.x & (layout.lanes - 1), visit);
    } else {
        layout.for_entries(slot, visit);
    }
}

template <class T>
__device__ __forceinline__ T store_row(const RowJob<T>& job, T product, bool amended, Entry i) {
    return job.y[i] = job.combined(amended ? job.remainder.amend(product, i) : product, i);
}

template <class Layout, class T, bool WithDots>
__global__ void __launch_bounds__(most_block_threads, is_complex<T> ? 1 : Layout::full_blocks_per_multiprocessor)
    rows_kernel(Pass pass, const __grid_constant__ Layout layout, const __grid_constant__ RowJob<T> job) {
    pass.begin();
    if (pass.gate.closed()) return;
    const int lanes = lanes_of(layout);
    const unsigned team = threadIdx.x / lanes;
    const bool leads = threadIdx.x % lanes == 0;
    Terms<Dots<T>> dots{};
    pass.for_tiles(layout.rows, blockDim.x / lanes, [&](unsigned first) {
        const unsigned slot = first + team;
        if (!Layout::has_lanes && slot >= layout.rows) return;
        // These loads go out before the row's, so that no wait follows it.
        const bool owns = slot < layout.rows && leads;
        const Index row = owns ? layout.row_in(slot) : 0;
        const bool amended = owns && job.remainder.has(row);
        const T u = WithDots ? load(job.dots.u.data + row) : T(0);
        const T v = WithDots && job.dots.v ? load(job.dots.v.data + row) : T(0);
        layout.look_ahead(slot, job.x.data);
        T sum = 0;
        visit_share(layout, slot, [&](T value, Index j) { sum += value * load(job.x.data + j); });
        sum = sum_lanes(sum, lanes);
        if (!owns) return;
        const T y = store_row(job, sum, amended, {row, 0});
        if (WithDots) dots.merge(Terms<Dots<T>>::of(Dots<T>::of(y, u, v)), Add{});
    });
    if constexpr (WithDots) merge_grid(pass, dots, Add{}, [&](const Dots<T>& sums) { job.dots.result[0] = sums; });
}

/// Several vectors at once: each entry of the matrix is read once for all of them.
template <class Layout, class T>
__global__ void __launch_bounds__(block_size)
    columns_kernel(Pass pass, const __grid_constant__ Layout layout, const __grid_constant__ RowJob<T> job) {
    pass.begin();
    if (pass.gate.closed()) return;
    const int lanes = lanes_of(layout);
    const int columns = job.x.shape.columns;
    const unsigned slot = blockIdx.x * (block_size / lanes) + threadIdx.x / lanes;
    T sum[max_columns] = {};
    visit_share(layout, slot, [&](T value, Index j) {
#pragma unroll
        for (int c = 0; c < max_columns; ++c) sum[c] += value * (c < columns ? load(job.x.column(c) + j) : T(0));
    });
    const bool owns = slot < layout.rows && threadIdx.x % lanes == 0;
    const Index row = owns ? layout.row_in(slot) : 0;
#pragma unroll
    for (int c = 0; c < max_columns; ++c) {
        sum[c] = sum_lanes(sum[c], lanes);
        if (owns && c < columns) store_row(job, sum[c], job.remainder.has(row), {row, c});
    }
}

template <class Layout, class T>
void run_rows(Device& device, const Layout& layout, const RowJob<T>& job, RowEffort effort) {
    const Offset threads = Offset{layout.rows} * lanes_of(layout);
    const Offset tiles = divide_up(threads, effort.block_threads);
    // Blocks that stay for many turns drift apart, and then miss each other's reads of x in the cache. So each takes
    // one short run of tiles: no longer than its work or its sum needs, nor so long that the GPU is left part empty.
    const auto grid_for = [&](Offset wanted) {
        if (device.tune >> 22 & 31) wanted = device.tune >> 22 & 31;
        Offset run = greater<Offset>(1, lesser(wanted, divide_up(threads, 1024 * device.native.multiprocessors)));
        if (job.dots.u) run = greater(run, divide_up(tiles, Scratch::most_blocks));
        return Grid{dim3(greater<Offset>(1, divide_up(tiles, run))), effort.block_threads, 0, unsigned(run)};
    };
    if constexpr (Layout::fused) {
        if (job.x.shape.columns > 1) {
            return launch(device, columns_kernel<Layout, T>, {dim3(divide_up(threads, block_size))}, layout, job);
        }
        if (job.dots.u) {
            const Offset entries_per_sum = 32;
            const Offset run = greater<Offset>(Layout::tiles_per_block, entries_per_sum * threads / greater<Offset>(1, effort.entries));
            return launch(device, rows_kernel<Layout, T, true>, grid_for(run), layout, job);
        }
    }
    for (int c = 0; c < job.x.shape.columns; ++c) {
        RowJob<T> one = job;
        one.x = job.x.slice(c, 1), one.y = job.y.slice(c, 1), one.w = job.w.slice(c, 1);
        one.remainder.sums = job.remainder.sums.slice(c, 1);
        launch(device, rows_kernel<Layout, T, false>, grid_for(Layout::tiles_per_block), layout, one);
    }
}

}  // namespace krylite::on_gpu
