// The CSR kernels that run only when named: software prefetch, a work queue, and x staged by column block.
#include "sparse/formats/csr_layout.hpp"

namespace krylite::on_gpu {

namespace {

/// Each load also asks for the entry that the block will need in its next tile.
template <class T>
struct PrefetchLayout : CsrLayout<T> {
    static constexpr bool has_fused_kernels = false;
    static constexpr int tiles_per_block = 8;
    using CsrLayout<T>::for_entries;

    Offset distance, last;

    template <class Visit>
    __device__ __forceinline__ void for_entries(Index row, int lane, Visit&& visit) const {
        this->for_positions(row, lane, [&](Offset k, bool within) {
            prefetch(this->a.value + lesser(k + distance, last));
            prefetch(this->a.column + lesser(k + distance, last));
            visit(within ? load(this->a.value + k) : T(0), load(this->a.column + k));
        });
    }
};

/// Warps take batches of rows from one counter, so a slow row holds up no other warp.
template <class T>
__global__ void __launch_bounds__(CsrLayout<T>::block_threads)
    work_queue_kernel(Pass pass, CsrLayout<T> a, const T* x, T* y) {
    constexpr int rounds = 8;
    pass.begin();
    if (pass.stop_mask.closed()) return;
    const unsigned lane = threadIdx.x % warp_size;
    const unsigned teams = warp_size / a.lanes;
    for (;;) {
        unsigned first = lane == 0 ? atomicAdd(&pass.scratch->work_taken, rounds * teams) : 0;
        first = __shfl_sync(whole_warp, first, 0);
        if (first >= a.rows) break;
        for (unsigned row = first + lane / a.lanes; row < first + rounds * teams; row += teams) {
            T sum = 0;
            visit_share(a, row, [&](T value, Index j) { sum += value * load(x + j); });
            sum = sum_lanes(sum, a.lanes);
            if (row < a.rows && lane % a.lanes == 0) y[row] = sum;
        }
    }
    if (pass.arrives_last() && threadIdx.x == 0) pass.scratch->work_taken = 0;
}

/// A block stages in turn each stretch of x that its rows still need, and every row uses up its entries there.
template <class T>
__global__ void __launch_bounds__(CsrLayout<T>::block_threads)
    column_block_kernel(Pass pass, CsrLayout<T> layout, const T* x, T* y) {
    constexpr unsigned stretch = 1024;
    __shared__ T staged[stretch];
    __shared__ Index next_needed[2];
    pass.begin();
    if (pass.stop_mask.closed()) return;
    const MatrixView<T>& a = layout.a;
    const Offset row = (Offset(blockIdx.x) * blockDim.x + threadIdx.x) / layout.lanes;
    const int lane = threadIdx.x % layout.lanes;
    Offset k = row < a.rows ? a.begin(row) + lane : 0;
    const Offset end = row < a.rows ? a.end(row) : 0;
    if (threadIdx.x < 2) next_needed[threadIdx.x] = a.columns;
    __syncthreads();

    T sum = 0;
    for (int turn = 0;; turn = 1 - turn) {
        if (k < end) atomicMin(next_needed + turn, a.column[k]);
        __syncthreads();
        const Index first = next_needed[turn];
        if (first == a.columns) break;
        if (threadIdx.x == 0) next_needed[1 - turn] = a.columns;
        for (unsigned j = threadIdx.x; j < lesser<unsigned>(stretch, a.columns - first); j += blockDim.x)
            staged[j] = load(x + first + j);
        __syncthreads();
        for (; k < end && a.column[k] - first < stretch; k += layout.lanes)
            sum += a.value[k] * staged[a.column[k] - first];
    }
    sum = sum_lanes(sum, layout.lanes);
    if (row < a.rows && lane == 0) y[row] = sum;
}

template <class T>
struct Strategy : CsrKernel<T> {
    using CsrKernel<T>::CsrKernel;

    CsrLayout<T> layout{};
    decltype(&work_queue_kernel<T>) kernel = nullptr;
    Grid grid;

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) launch(device, kernel, grid, layout, x.column(c), y.column(c));
    }
};

}  // namespace

template <class T>
Stored<T> store_for_csr_strategy(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    const CsrLayout<T> layout{{a.rows, a.columns}, a.view(), plan.lanes};
    if (plan.kernel == StorageKernel::prefetch) {
        const auto tile_entries = Offset(a.mean_length() * plan.block_threads / plan.lanes);
        return store_csr_as(a, PrefetchLayout<T>{layout, tile_entries, a.nonzeros() - 1}, plan);
    }
    auto stored = std::make_unique<Strategy<T>>(a);
    const Offset tiles = divide_up(Offset{a.rows} * plan.lanes, plan.block_threads);
    const bool queues = plan.kernel == StorageKernel::work_queue;
    stored->layout = layout;
    stored->kernel = queues ? work_queue_kernel<T> : column_block_kernel<T>;
    stored->grid = queues ? resident_grid(device, stored->kernel, tiles, 1, plan.block_threads)
                          : Grid{dim3(tiles), plan.block_threads};
    return stored;
}

KRYLITE_INSTANTIATE(store_for_csr_strategy)

}  // namespace krylite::on_gpu
