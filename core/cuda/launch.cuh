// How kernels start, and how their blocks add up a sum. Included by core/device.hpp.
#pragma once

#include <tuple>

namespace krylite::on_gpu {

/// What every kernel takes first.
struct Pass {
    StopMask stop_mask;
    Scratch* scratch;

    /// A kernel may be launched while the one before it still runs, so it must call this before any access.
    __device__ __forceinline__ void begin() const {
#if __CUDA_ARCH__ >= 900
        cudaGridDependencySynchronize();
        cudaTriggerProgrammaticLaunchCompletion();
#endif
    }

    /// Calls visit(first) for this block's share of the tiles of [0, count).
    template <class Visit>
    __device__ __forceinline__ void for_tiles(Index count, unsigned tile_size, Visit visit) const {
        for (unsigned first = blockIdx.x * tile_size; first < count; first += gridDim.x * tile_size) visit(first);
    }

    /// Numbers the blocks in the order in which they start, so that a block waits only for ones that are running.
    [[nodiscard]] __device__ __forceinline__ unsigned start_order() const {
        __shared__ unsigned number;
        if (threadIdx.x == 0) number = atomicInc(scratch->ticket, gridDim.x - 1);
        __syncthreads();
        return number;
    }

    /// True in the one block of this column that gets here last. It then sees all that the others wrote.
    [[nodiscard]] __device__ __forceinline__ bool arrives_last() const {
        __shared__ bool last;
        __syncthreads();
        if (threadIdx.x == 0) {
            fence();
            last = atomicInc(scratch->ticket + blockIdx.y, gridDim.x - 1) == gridDim.x - 1;
            if (last) fence();
        }
        __syncthreads();
        return last;
    }
};

struct Grid {
    dim3 blocks;
    int threads = block_size;
    std::size_t shared_bytes = 0;
    bool overlaps = false;  ///< with the kernel before it, as all do that are recorded
};

template <class... Parameters, class... Arguments>
void launch(const Device& device, void (*kernel)(Pass, Parameters...), Grid grid, const Arguments&... arguments) {
    if (grid.blocks.x == 0) return;
    const Native& native = device.native;
    const Pass pass{device.stop_mask, native.scratch.get()};
    if (device.graph != nullptr) {
        std::tuple<Pass, Parameters...> values(pass, arguments...);
        auto addresses = std::apply([](auto&... value) { return std::array{static_cast<void*>(&value)...}; }, values);
        cudaKernelNodeParams node{};
        node.func = reinterpret_cast<void*>(kernel);
        node.gridDim = grid.blocks;
        node.blockDim = dim3(grid.threads);
        node.sharedMemBytes = unsigned(grid.shared_bytes);
        node.kernelParams = addresses.data();
        return device.graph->add_kernel(node);
    }
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const unsigned attributes = grid.overlaps && native.can_overlap ? 1 : 0;
    const cudaLaunchConfig_t config{.gridDim = grid.blocks,
                                    .blockDim = dim3(grid.threads),
                                    .dynamicSmemBytes = grid.shared_bytes,
                                    .stream = native.stream(),
                                    .attrs = &overlap,
                                    .numAttrs = attributes};
    check(cudaLaunchKernelEx(&config, kernel, pass, arguments...));
}

/// A kernel must ask for more than 48 kB.
template <class Kernel>
void allow_shared_memory(Kernel kernel, std::size_t bytes) {
    cudaFuncAttributes now{};
    check(cudaFuncGetAttributes(&now, kernel));
    if (int(bytes) <= now.maxDynamicSharedSizeBytes) return;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)));
}

/// As many blocks as run at once, but no more than there are tiles. Sums depend on this number, so they repeat.
template <class Kernel>
Grid resident_grid(const Device& device, Kernel kernel, Offset tiles, int columns = 1, int threads = block_size) {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0));
    blocks = lesser(blocks * device.native.multiprocessors, Scratch::most_meeting_blocks);
    return {dim3(greater<Offset>(1, lesser<Offset>(tiles, blocks)), columns), threads};
}

template <class Sums, class Merge>
__device__ __forceinline__ void merge_warp(Terms<Sums>& terms, int lanes, Merge merge) {
    for (int apart = lanes / 2; apart > 0; apart /= 2) {
        for (double& term : terms.term) term = merge(term, __shfl_xor_sync(whole_warp, term, apart));
    }
}

/// Leaves the block's result in thread 0.
template <class Sums, class Merge>
__device__ __forceinline__ void merge_block(Terms<Sums>& terms, Merge merge) {
    __shared__ Terms<Sums> of_warp[warp_size];
    merge_warp(terms, warp_size, merge);
    if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = terms;
    __syncthreads();
    if (threadIdx.x >= warp_size) return;
    const int warps = blockDim.x / warp_size;
    terms = threadIdx.x < warps ? of_warp[threadIdx.x] : Terms<Sums>{};
    merge_warp(terms, warps, merge);
}

/// Merges over all blocks of this column in a fixed order, then calls finish(sums) in one thread.
template <class Sums, class Merge, class Finish>
__device__ __forceinline__ void merge_grid(const Pass& pass, Terms<Sums> terms, Merge merge, Finish finish) {
    constexpr int count = Terms<Sums>::count;
    static_assert(count <= Scratch::most_terms);
    merge_block(terms, merge);
    if (gridDim.x > 1) {
        auto& partial = pass.scratch->partial[blockIdx.y];
        if (threadIdx.x == 0) {
            for (int k = 0; k < count; ++k) partial[k][blockIdx.x] = terms.term[k];
        }
        if (!pass.arrives_last()) return;
        terms = {};
#pragma unroll 4
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
            for (int k = 0; k < count; ++k) terms.term[k] = merge(terms.term[k], partial[k][block]);
        }
        merge_block(terms, merge);
    }
    if (threadIdx.x == 0) finish(terms.sums());
}

}  // namespace krylite::on_gpu
