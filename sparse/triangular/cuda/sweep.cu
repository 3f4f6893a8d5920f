// A triangular solve in one kernel with no barrier: each row polls the results that it needs.
//
// It cannot hang. Blocks take their rows in the order in which they start, and a row needs only earlier ones, so the
// earliest unsolved row is always running. No thread blocks its warp. No result is ever stored as the "not yet" NaN.
#include "sparse/triangular/cuda/sweep.cuh"

#include <cuda/atomic>

namespace krylite::on_gpu {

namespace {

constexpr int held = 4;

__device__ __forceinline__ bool is_unsolved(double part) { return __double2hiint(part) == -1; }
__device__ __forceinline__ bool is_unsolved(float part) { return __float_as_int(part) == -1; }
template <class R>
__device__ __forceinline__ bool is_unsolved(Complex<R> value) {
    return is_unsolved(value.re) || is_unsolved(value.im);
}

template <class T>
__device__ __forceinline__ T unsolved() {
    T value;
    memset(&value, unsolved_byte, sizeof value);
    return value;
}

template <class R>
using Word = cuda::atomic_ref<R, cuda::thread_scope_device>;

template <class T>
__device__ __forceinline__ T poll(T* result) {
    if constexpr (is_complex<T>) {
        return {poll(&result->re), poll(&result->im)};
    } else {
        return Word<T>(*result).load(cuda::memory_order_relaxed);
    }
}

template <class T>
__device__ __forceinline__ void publish(T* result, T value) {
    if constexpr (is_complex<T>) {
        publish(&result->re, value.re);
        publish(&result->im, value.im);
    } else {
        Word<T>(*result).store(is_unsolved(value) ? T(INFINITY) : value, cuda::memory_order_relaxed);
    }
}

/// One thread's share of a row. It keeps `held` entries in registers while it waits.
template <class T>
struct Share {
    Offset next, end;
    Index column[held];
    T value[held], solved[held];

    __device__ __forceinline__ void fetch(const MatrixView<T>& n, int lanes) {
#pragma unroll
        for (int k = 0; k < held; ++k, next += lanes) {
            column[k] = next < end ? load(n.column + next) : 0;
            value[k] = next < end ? load(n.value + next) : T(0);
            solved[k] = next < end ? unsolved<T>() : T(0);
        }
    }
    __device__ __forceinline__ bool gather(T* results) {
        bool ready = true;
#pragma unroll
        for (int k = 0; k < held; ++k) {
            if (is_unsolved(solved[k])) solved[k] = poll(results + column[k]);
        }
#pragma unroll
        for (int k = 0; k < held; ++k) ready = ready && !is_unsolved(solved[k]);
        return ready;
    }
};

/// A thread that has its row `Alone` publishes at once, without waiting for its warp to vote.
template <class T, bool Alone>
__global__ void __launch_bounds__(block_size, is_complex<T> ? 4 : 6)
    sweep_kernel(Pass pass, MatrixView<T> n, const T* scale, const Index* heralds, int team_size, SweepVectors<T> v) {
    const int lanes = Alone ? 1 : team_size;
    pass.begin();
    if (pass.stop_mask.closed()) return;
    const unsigned block = pass.start_order();
    const Offset slot = (Offset(block) * blockDim.x + threadIdx.x) / lanes;
    const Team team(lanes);
    const bool within = slot < n.rows;
    const bool leads = within && team.lane == 0;

    const Index herald = heralds[block];
    Share<T> share{within ? n.begin(slot) + team.lane : 0, within ? n.end(slot) : 0};
    const Index from = !leads ? 0 : v.in_place != nullptr ? v.in_place[slot] : Index(slot);

    const T factor = leads && scale != nullptr ? scale[slot] : T(1);
    share.fetch(n, lanes);
    T sum = leads ? factor * v.in[from] : T(0);
    if (leads && v.to_clear != nullptr) v.to_clear[v.to_clear == v.in ? from : slot] = unsolved<T>();

    // Until the front is near, one thread polls for the whole block, which leaves the cache to the rows at the front.
    if (threadIdx.x == 0 && herald >= 0) {
        while (is_unsolved(poll(v.by_slot + herald))) {
        }
    }
    __syncthreads();

    bool summed = !within;
    for (unsigned finished = __ballot_sync(whole_warp, summed); finished != whole_warp;) {
        if (!summed && share.gather(v.by_slot)) {
#pragma unroll
            for (int k = 0; k < held; ++k) sum -= share.value[k] * share.solved[k];
            summed = share.next >= share.end;
            if (Alone && summed) publish(v.by_slot + slot, sum);
            if (!summed) share.fetch(n, lanes);
        }
        const unsigned now = __ballot_sync(whole_warp, summed);
        if (Alone) finished = now;
        if (now == finished) continue;
        const T result = sum_lanes(sum, lanes);
        if (leads && (now & team.mask) == team.mask && (finished & team.mask) != team.mask) {
            publish(v.by_slot + slot, result);
        }
        finished = now;
    }
}

}  // namespace

template <class T>
void Sweep<T>::solve(const Device& device, const SweepVectors<T>& vectors) const {
    const auto kernel = lanes > 1 ? sweep_kernel<T, false> : sweep_kernel<T, true>;
    launch(device, kernel, {dim3(heralds.size()), threads}, strict.view(), scale.data(), heralds.data(), lanes,
           vectors);
}

#define INSTANTIATE(T) template void Sweep<T>::solve(const Device&, const SweepVectors<T>&) const;
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_gpu
