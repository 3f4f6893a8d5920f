// What the portable primitives stand on, on a GPU.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <memory>

#include "core/cuda/graph.cuh"
#include "core/floating_point.hpp"
#include "core/views.hpp"

namespace krylite::on_gpu {

constexpr bool is_gpu = true;
constexpr int rounds_in_flight = 2;
constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;
constexpr int block_size = 256;

int gpu_count();

/// Throws unless `status` is success.
void check(cudaError_t status);

/// A CUDA handle that is destroyed with its last copy.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Device memory in which the blocks of one launch meet.
struct Scratch {
    static constexpr int most_blocks = 65536;
    static constexpr int most_meeting_blocks = 2048;
    static constexpr int most_terms = 12;

    unsigned ticket[max_columns];  ///< each is zero between launches
    unsigned work_taken;           ///< likewise
    double partial[max_columns][most_terms][most_meeting_blocks];
    double of_block[8 * most_blocks];  ///< for a sum that a second launch finishes
};

/// Pinned memory, through which large copies of ordinary host memory pass in turns.
struct StagingBuffers {
    static constexpr int count = 3;
    static constexpr std::size_t least_bytes = std::size_t{4} << 20, most_bytes = std::size_t{16} << 20;

    std::shared_ptr<char> memory;  ///< made on first use
    std::size_t bytes_each = 0;
    std::array<Owned<cudaEvent_t>, count> landed;
};

struct Native {
    static constexpr std::size_t mailbox_bytes = 8192;

    int ordinal = 0;
    int multiprocessors = 0;
    bool can_overlap = false;  ///< whether a kernel may be launched while the one before it still runs
    Owned<cudaMemPool_t> pool;
    Owned<cudaStream_t> queue;
    std::shared_ptr<Scratch> scratch;
    std::shared_ptr<char> mailboxes;  ///< pinned host memory, one box for each round in flight
    std::array<Owned<cudaEvent_t>, rounds_in_flight> delivered;
    std::shared_ptr<double> answer;  ///< pinned, for a sum that the host waits for
    StagingBuffers staging;
    std::shared_ptr<void> cusparse, cublas;  ///< made on first use

    [[nodiscard]] cudaStream_t stream() const { return queue.get(); }
    [[nodiscard]] const char* no_state() const { return reinterpret_cast<const char*>(scratch.get()); }
};

struct Recording {
    Owned<cudaGraphExec_t> graph;  ///< null if the work is queued anew each time
    int queued = 0, collected = 0;
};

/// Makes a device the calling thread's current one for a while. Every call into the library has one.
class Selection {
public:
    explicit Selection(const Native& native) {
        cudaGetDevice(&previous_);
        if (previous_ == native.ordinal) previous_ = -1;
        cudaSetDevice(native.ordinal);
    }
    Selection(const Selection&) = delete;
    Selection& operator=(const Selection&) = delete;
    ~Selection() {
        if (previous_ >= 0) cudaSetDevice(previous_);
    }

private:
    DefaultFloatingPoint environment_;
    int previous_ = -1;
};

template <class T, class Exchange>
__device__ __forceinline__ T exchange_parts(T value, Exchange exchange) {
    if constexpr (is_complex<T>) {
        return {exchange(value.re), exchange(value.im)};
    } else {
        return exchange(value);
    }
}

/// The sum over each aligned group of `lanes` threads, in all of them. The whole warp must call it.
template <class T>
__device__ __forceinline__ T sum_lanes(T value, int lanes = warp_size) {
    for (int apart = lanes / 2; apart > 0; apart /= 2) {
        value += exchange_parts(value, [=](auto part) { return __shfl_xor_sync(whole_warp, part, apart); });
    }
    return value;
}

/// The threads that share one row: an aligned part of a warp.
struct Team {
    int lane, size;
    unsigned mask;

    __device__ explicit Team(int lanes)
        : lane(threadIdx.x & (lanes - 1)),
          size(lanes),
          mask(whole_warp >> (warp_size - lanes) << (threadIdx.x % warp_size - lane)) {}
    __device__ void sync() const { __syncwarp(mask); }
    [[nodiscard]] __device__ bool all(bool vote) const { return __all_sync(mask, vote) != 0; }
};

template <class T, class Load>
__device__ __forceinline__ T load_whole(const T* address, Load load_word) {
    if constexpr (is_complex<T>) {
        using Pair = std::conditional_t<is_single<T>, float2, double2>;
        const Pair pair = load_word(reinterpret_cast<const Pair*>(address));
        return {pair.x, pair.y};
    } else {
        return load_word(address);
    }
}
/// A read of data that no thread of this launch writes.
template <class T>
__device__ __forceinline__ T load(const T* address) {
    return load_whole(address, [](auto* word) { return __ldg(word); });
}
/// A read of data that this pass will not need again, so that it leaves the cache first.
template <class T>
__device__ __forceinline__ T load_once(const T* address) {
    return load_whole(address, [](auto* word) { return __ldcs(word); });
}

__device__ __forceinline__ void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Zero, but only once all of `loaded` have arrived. To save registers the compiler would wait for each load in turn;
/// making their first use depend on this keeps them all in flight together.
template <class T, int Count>
__device__ __forceinline__ int zero_after(const T (&loaded)[Count]) {
    int zero = blockIdx.z;  // no launch has a third dimension, which the compiler cannot know
#pragma unroll
    for (const T& value : loaded) {
        int word;
        memcpy(&word, &value, sizeof word);
        zero &= word;
    }
    return zero;
}

// Between the rows of `in_order`. Other data that a flag announces needs `post_after_writes`, and must be
// read with `peek` too, once the flag was seen: a fence there would empty the multiprocessor's cache for all its rows.
template <class T>
__device__ __forceinline__ T peek(const T* address) {
    if constexpr (is_complex<T>) {
        return {peek(&address->re), peek(&address->im)};
    } else {
        return *static_cast<const volatile T*>(address);
    }
}
__device__ __forceinline__ void post(Index* flag, Index value) { *static_cast<volatile Index*>(flag) = value; }
__device__ __forceinline__ void post_after_writes(Index* flag, Index value) {
    asm volatile("st.release.gpu.s32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}
__device__ __forceinline__ void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

__device__ __forceinline__ void atomic_min(Index* target, Index value) { atomicMin(target, value); }
/// Puts `value` in a slot that holds `vacant`. Returns what the slot then holds.
__device__ __forceinline__ Index claim(Index* slot, Index vacant, Index value) {
    Index held = *slot;
    if (held == vacant) held = atomicCAS(slot, vacant, value);
    return held == vacant ? value : held;
}

}  // namespace krylite::on_gpu
