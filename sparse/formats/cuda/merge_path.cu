// CSR split evenly: each block takes the same number of entries and row ends together, whatever the row lengths.
// The shared_row_tile kernel is the same, with the part of x around the block's rows staged in shared memory.
#include "core/algorithms.hpp"
#include "sparse/formats/cuda/carries.cuh"
#include "sparse/formats/storage.hpp"

namespace krylite::on_gpu {

namespace {

constexpr int steps_per_thread = 8;
constexpr int staged_per_thread = 4;

/// The sum of terms [from, to) by each team of `lanes` threads. A piece too long for its team takes the whole warp.
template <class T>
__device__ __forceinline__ T sum_pieces(const T* terms, int from, int to, int lanes) {
    const int lane = threadIdx.x % warp_size;
    const int team_lane = lane & (lanes - 1);
    const bool is_long = to - from > 24 * lanes;
    T sum = 0;
    for (int k = from + team_lane; k < to && !is_long; k += lanes) sum += terms[k];
    sum = sum_lanes(sum, lanes);
    for (unsigned owners = __ballot_sync(whole_warp, is_long && team_lane == 0); owners != 0; owners &= owners - 1) {
        const int owner = __ffs(owners) - 1;
        const int end = __shfl_sync(whole_warp, to, owner);
        T part = 0;
        for (int k = __shfl_sync(whole_warp, from, owner) + lane; k < end; k += warp_size) part += terms[k];
        part = sum_lanes(part);
        if (lane == owner) sum = part;
    }
    return sum;
}

template <class T, bool Staged>
__global__ void __launch_bounds__(1024, 1)
    merge_path_kernel(Pass pass, MatrixView<T> a, Offset nonzeros, const Index* first_row, const T* x, T* y, T* carry) {
    extern __shared__ double2 shared[];
    T* terms = reinterpret_cast<T*>(shared);
    pass.begin();
    const Index row = first_row[blockIdx.x];
    const int whole_rows = first_row[blockIdx.x + 1] - row;  // and one more that goes on in the next block
    if (pass.stop_mask.closed()) return;
    const int steps = steps_per_thread * blockDim.x;
    const Offset first = Offset(blockIdx.x) * steps - row;
    const int count = int(lesser<Offset>(steps - whole_rows, nonzeros - first));

    int lane_bits = 0;
    while (lane_bits < 5 && (whole_rows + 1) << (lane_bits + 1) <= blockDim.x) ++lane_bits;
    const auto start_of = [&](int r) {
        return r > whole_rows ? count : int(greater<Offset>(0, load(a.row_start + row + r) - first));
    };
    int r = threadIdx.x >> lane_bits;
    int from = start_of(r);
    int to = start_of(r + 1);

    Index column[steps_per_thread];
    T value[steps_per_thread];
#pragma unroll
    for (int s = 0; s < steps_per_thread; ++s) {
        const unsigned k = s * blockDim.x + threadIdx.x;
        column[s] = int(k) < count ? load_once(a.column + first + k) : 0;
        value[s] = int(k) < count ? load_once(a.value + first + k) : T(0);
    }
    T* staged = terms + steps;
    const unsigned staged_count = lesser<unsigned>(staged_per_thread * blockDim.x, a.columns);
    const Index middle_row = row + whole_rows / 2;
    const auto middle = Index(float(middle_row) * (float(a.columns) / float(a.rows)));
    const Index staged_first = greater(0, lesser(middle - Index(staged_count / 2), a.columns - Index(staged_count)));
    if constexpr (Staged) {
#pragma unroll
        for (int s = 0; s < staged_per_thread; ++s) {
            const unsigned k = s * blockDim.x + threadIdx.x;
            if (k < staged_count) staged[k] = load(x + staged_first + k);
        }
        __syncthreads();
    }
    const T* x_now = x + (zero_after(column) & zero_after(value));
    T gathered[steps_per_thread];
#pragma unroll
    for (int s = 0; s < steps_per_thread; ++s) {
        const unsigned place = column[s] - staged_first;
        const bool is_staged = Staged && place < staged_count;
        gathered[s] = is_staged ? T(0) : load(x_now + column[s]);
        if (is_staged) gathered[s] = staged[place];
    }
    T* own_terms = terms + threadIdx.x + zero_after(gathered);
#pragma unroll
    for (int s = 0; s < steps_per_thread; ++s) own_terms[s * blockDim.x] = value[s] * gathered[s];
    __syncthreads();

    while (__any_sync(whole_warp, r <= whole_rows)) {
        const T sum = sum_pieces(terms, from, to, 1 << lane_bits);
        if (r <= whole_rows && threadIdx.x % (1 << lane_bits) == 0)
            (r < whole_rows ? y[row + r] : carry[blockIdx.x]) = sum;
        r += blockDim.x >> lane_bits;
        from = start_of(r);
        to = start_of(r + 1);
    }
}

template <class T>
struct MergePath : CsrKernel<T> {
    using CsrKernel<T>::CsrKernel;
    using CsrKernel<T>::a;

    decltype(&merge_path_kernel<T, false>) kernel = nullptr;
    Grid grid;
    Array<Index> first_row, carry_row;
    Array<T> carry;

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) {
            launch(device, kernel, grid, a.view(), a.nonzeros(), first_row.data(), x.column(c), y.column(c),
                   carry.data());
            add_carries(device, carry_row, carry, y.column(c));
        }
    }
};

}  // namespace

template <class T>
Stored<T> store_for_merge_path(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const PatternView a = matrix.pattern();
    const Offset steps = steps_per_thread * plan.block_threads;
    const Offset blocks = divide_up(matrix.nonzeros() + a.rows, steps);
    const bool staged = plan.kernel == StorageKernel::shared_row_tile;
    auto stored = std::make_unique<MergePath<T>>(matrix);
    stored->kernel = staged ? merge_path_kernel<T, true> : merge_path_kernel<T, false>;
    stored->grid = {dim3(blocks), plan.block_threads,
                    (steps + (staged ? staged_per_thread * plan.block_threads : 0)) * sizeof(T), true};
    allow_shared_memory(stored->kernel, stored->grid.shared_bytes);
    stored->first_row = tabulate<Index>(device, blocks + 1, [=] KRYLITE_FN(Offset block) {
        return first_where(Index{0}, a.rows, [=](Index i) { return a.end(i) + i >= block * steps; });
    });
    const Index* first_row = stored->first_row.data();
    stored->carry_row = tabulate<Index>(device, blocks, [=] KRYLITE_FN(Offset block) {
        return first_row[block + 1] < a.rows ? first_row[block + 1] : no_carry;
    });
    stored->carry = device.array<T>(blocks);

    return stored;
}

KRYLITE_INSTANTIATE(store_for_merge_path)

}  // namespace krylite::on_gpu
