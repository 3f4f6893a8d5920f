// Included by solvers/krylov/basis.hpp.
#pragma once

namespace krylite::on_gpu {

template <class T>
constexpr int projected_rows_per_thread = 64 / sizeof(T);

/// One warp's share of up to 32 projections, from `first_vector` on. Lane k returns the k-th.
template <class T>
__device__ __forceinline__ Pair<Wide<T>> project_group(const Pass& pass, const Basis<T>& basis, int first_vector,
                                                       Index rows, const T* u, const T* w) {
    constexpr int held = projected_rows_per_thread<T>;
    const int count = lesser(warp_size, basis.size + 1 - first_vector);
    Pair<Wide<T>> mine{};
    pass.for_tiles(rows, held * block_size, [&](unsigned first) {
        const auto entry = [=](const T* vector, int r) {
            const unsigned row = first + r * block_size + threadIdx.x;
            return row < rows ? load(vector + row) : T{};
        };
        Pair<T> pair[held];
#pragma unroll
        for (int r = 0; r < held; ++r) pair[r] = {entry(u, r), entry(w, r)};
        // The next vector's loads are under way while this one's sums cross the warp.
        T next[held];
        const auto fetch = [&](int k) {
            const T* q = first_vector + k < basis.size ? basis[first_vector + k] : u;
#pragma unroll
            for (int r = 0; r < held; ++r) next[r] = entry(q, r);
        };
        fetch(0);
#pragma unroll 1
        for (int k = 0; k < count; ++k) {
            Pair<T> part{};
#pragma unroll
            for (int r = 0; r < held; ++r) {
                part.u += conjugate(next[r]) * pair[r].u;
                part.w += conjugate(next[r]) * pair[r].w;
            }
            if (k + 1 < count) fetch(k + 1);
            part = {sum_lanes(part.u), sum_lanes(part.w)};
            if (threadIdx.x % warp_size == k) {
                mine.u += Wide<T>(part.u);
                mine.w += Wide<T>(part.w);
            }
        }
    });
    return mine;
}

template <class State, class T, class Finish>
__global__ void __launch_bounds__(block_size, 3)
    project_kernel(Pass pass, const State* state, Vectors<T> u, Vectors<T> w, Finish finish) {
    constexpr int warps = block_size / warp_size;
    __shared__ Pair<Wide<T>> of_warp[warps][warp_size];
    pass.begin();
    const int column = blockIdx.y;
    const Basis<T> basis = state[column].basis;
    if (pass.stop_mask.closed(column)) return;
    const int warp = threadIdx.x / warp_size;
    const int lane = threadIdx.x % warp_size;

    for (int first = 0; first <= basis.size; first += warp_size) {
        of_warp[warp][lane] = project_group(pass, basis, first, u.shape.rows, u.column(column), w.column(column));
        __syncthreads();
        if (warp == 0 && first + lane <= basis.size) {
            Pair<Wide<T>> sum{};
            for (const auto& parts : of_warp) sum.u += parts[lane].u, sum.w += parts[lane].w;
            basis.scratch[(first + lane) * basis_scratch + blockIdx.x] = sum;
        }
        __syncthreads();
    }
    if (!pass.arrives_last()) return;
    for (int k = warp; k <= basis.size; k += warps) {
        const Pair<Wide<T>>* parts = basis.scratch + k * basis_scratch;
        Pair<Wide<T>> sum{};
#pragma unroll 8
        for (int block = lane; block < gridDim.x; block += warp_size) sum.u += parts[block].u, sum.w += parts[block].w;
        sum = {sum_lanes(sum.u), sum_lanes(sum.w)};
        if (lane == 0) basis.weights[k] = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) finish(column);
}

template <class State, class T, class Finish>
void project(const Device& device, const State* state, Vectors<T> u, Vectors<T> w, Finish finish) {
    const auto kernel = project_kernel<State, T, Finish>;
    const Index tiles = divide_up(u.shape.rows, projected_rows_per_thread<T> * block_size);
    const int most = basis_scratch / device.native.multiprocessors * device.native.multiprocessors;
    launch(device, kernel, resident_grid(device, kernel, lesser(tiles, most), u.shape.columns), state, u, w, finish);
}

template <class T, class Body>
struct WithCombination {
    Body body;

    template <class State>
    __device__ __forceinline__ auto operator()(const State& state, Entry i) const {
        constexpr int batch = 8;
        const Basis<T>& basis = state.basis;
        Pair<T> sum{};
        for (int first = 0; first < basis.size; first += batch) {
            T q[batch];
#pragma unroll
            for (int k = 0; k < batch; ++k) q[k] = first + k < basis.size ? load(basis[first + k] + i.row) : T{};
#pragma unroll
            for (int k = 0; k < batch; ++k) {
                const Pair<Wide<T>> weight = basis.weights[lesser(first + k, basis.size - 1)];
                sum.u += q[k] * T(weight.u);
                sum.w += q[k] * T(weight.w);
            }
        }
        return body(state, i, sum);
    }
};

template <class T, class State, class Body, class Finish>
void combine(const Device& device, Shape shape, const State* state, Body body, Finish finish) {
    device.sum_entries(shape, state, WithCombination<T, Body>{body}, finish);
}

}  // namespace krylite::on_gpu
