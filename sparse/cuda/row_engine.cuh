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
    if constexpr (Layout::has_lanes) {
        if (slot < layout.rows) layout.for_entries(slot, threadIdx.x & (layout.lanes - 1), visit);
    } else {
        // Slots past the end repeat the last row, since a branch would keep a thread's rows from overlapping.
        layout.for_entries(lesser<unsigned>(slot, layout.rows - 1), visit);
    }
}

template <class T>
__device__ __forceinline__ T store_row(const RowJob<T>& job, T product, bool amended, Entry i) {
    return job.y[i] = job.combined(amended ? job.remainder.amend(product, i) : product, i);
}

template <class Layout, class T, bool WithDots>
__global__ void __launch_bounds__(most_block_threads, is_complex<T> ? 1 : Layout::full_blocks_per_multiprocessor)
    rows_kernel(Pass pass, const __grid_constant__ Layout layout, const __grid_constant__ RowJob<T> job) {
    constexpr int held = Layout::rows_per_thread;
    pass.begin();
    if (pass.gate.closed()) return;
    const int lanes = lanes_of(layout);
    const unsigned teams = blockDim.x / lanes;
    Terms<Dots<T>> dots{};
    pass.for_tiles(layout.rows, held * teams, [&](unsigned first) {
        T sum[held];
        bool amended[held];
        Index row[held];
#pragma unroll
        for (int r = 0; r < held; ++r) {
            const unsigned slot = first + r * teams + threadIdx.x / lanes;
            const bool owns = slot < layout.rows && threadIdx.x % lanes == 0;
            row[r] = owns ? layout.row_in(slot) : -1;
            amended[r] = owns && job.remainder.has(row[r]);
            sum[r] = 0;
            layout.prefetch(slot, job.x.data);
            visit_share(layout, slot, [&](T value, Index j) { sum[r] += value * load(job.x.data + j); });
        }
#pragma unroll
        for (int r = 0; r < held; ++r) {
            sum[r] = sum_lanes(sum[r], lanes);
            if (row[r] < 0) continue;
            const T u = WithDots ? load(job.dots.u.data + row[r]) : T(0);
            const T v = WithDots && job.dots.v ? load(job.dots.v.data + row[r]) : T(0);
            const T y = store_row(job, sum[r], amended[r], {row[r], 0});
            if (WithDots) dots.merge(Terms<Dots<T>>::of(Dots<T>::of(y, u, v)), Add{});
        }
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
    const Offset tiles = divide_up(threads, Layout::rows_per_thread * effort.block_threads);
    if constexpr (Layout::fused) {
        if (job.x.shape.columns > 1) {
            return launch(device, columns_kernel<Layout, T>, {dim3(divide_up(threads, block_size))}, layout, job);
        }
        if (job.dots.u) {
            const auto kernel = rows_kernel<Layout, T, true>;
            return launch(device, kernel, resident_grid(device, kernel, tiles, 1, effort.block_threads), layout, job);
        }
    }
    for (int c = 0; c < job.x.shape.columns; ++c) {
        RowJob<T> one = job;
        one.x = job.x.slice(c, 1), one.y = job.y.slice(c, 1), one.w = job.w.slice(c, 1);
        one.remainder.sums = job.remainder.sums.slice(c, 1);
        const auto kernel = rows_kernel<Layout, T, false>;
        const Grid grid = device.tune & 16 ? resident_grid(device, kernel, tiles, 1, effort.block_threads)
                                           : Grid{dim3(tiles), effort.block_threads};
        launch(device, kernel, grid, layout, one);
    }
}

}  // namespace krylite::on_gpu
