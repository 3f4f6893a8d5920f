// The portable loops on a GPU. Included by core/device.hpp.
#pragma once

#include "core/cuda/launch.cuh"

namespace krylite::on_gpu {

template <class I, class Body>
__global__ void __launch_bounds__(block_size) for_each_kernel(Pass pass, I count, const __grid_constant__ Body body) {
    pass.begin();
    if (pass.stop_mask.closed()) return;
    for (Offset i = Offset(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += Offset(gridDim.x) * blockDim.x)
        body(I(i));
}

template <class Sums, class I, class Body, class Merge>
__global__ void __launch_bounds__(block_size)
    reduce_kernel(Pass pass, I count, const __grid_constant__ Body body, Merge merge, Sums* answer) {
    Terms<Sums> terms{};
    for (Offset i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        terms.merge(Terms<Sums>::of(body(I(i))), merge);
    }
    merge_grid(pass, terms, merge, [&](const Sums& sums) { *answer = sums; });
}

template <class Attempt>
__global__ void __launch_bounds__(block_size)
    in_order_kernel(Pass pass, Index count, int lanes, const __grid_constant__ Attempt attempt) {
    const Offset i = (Offset(pass.start_order()) * block_size + threadIdx.x) / lanes;
    const Team team(lanes);
    Bookmark bookmark;
    // No thread blocks, so a row may wait for another of the same warp.
    for (bool done = i >= count; !__all_sync(whole_warp, done);) {
        if (!done) done = attempt(Index(i), team, bookmark);
    }
}

template <class State, class Body>
__global__ void __launch_bounds__(block_size)
    for_each_entry_kernel(Pass pass, Index rows, const State* states, const __grid_constant__ Body body) {
    pass.begin();
    const int column = blockIdx.y;
    const auto state = seen_in_loop(State(states[column]));
    if (pass.stop_mask.closed(column)) return;
    pass.for_tiles(rows, block_size, [&](unsigned first) {
        if (first + threadIdx.x < rows) body(state, Entry{Index(first + threadIdx.x), column});
    });
}

/// Over several ranks a sum takes two launches, between which the host adds up their parts.
enum class Stage { whole, own_part, finish };

template <class State, class Body, class Finish>
__global__ void __launch_bounds__(block_size)
    sum_entries_kernel(Pass pass, Index rows, const State* states, const __grid_constant__ Body body, Finish finish,
                       Stage stage) {
    pass.begin();
    const int column = blockIdx.y;
    const auto state = seen_in_loop(State(states[column]));
    if (pass.stop_mask.closed(column)) return;
    using Sums = decltype(body(state, Entry{}));
    Terms<Sums> terms{};
    pass.for_tiles(rows, block_size, [&](unsigned first) {
        if (first + threadIdx.x >= rows) return;
        terms.merge(Terms<Sums>::of(body(state, Entry{Index(first + threadIdx.x), column})), Add{});
    });
    merge_grid(pass, terms, Add{}, [&](const Sums& sums) {
        auto* shared = reinterpret_cast<Sums*>(pass.scratch->of_block + column * shared_terms);
        if (stage == Stage::own_part) {
            *shared = sums;
        } else {
            finish(column, stage == Stage::whole ? sums : *shared);
        }
    });
}

/// `grid`, or a smaller one if the threads of that would walk over more than the caches hold.
inline Grid within_cache(const Device& device, Grid grid, double walk) {
    // Long rows get more room, or too few threads would run to cover the waits.
    const double cache_bytes = walk > 600 ? 640e3 : 320e3;
    constexpr int threads = 128;
    if (walk * 2048 <= cache_bytes) return grid;
    const int blocks = lesser(greater(2, int(cache_bytes / walk / threads)) * device.native.multiprocessors,
                              Scratch::most_meeting_blocks);
    return {dim3(lesser<Offset>(blocks, Offset(grid.blocks.x) * grid.threads / threads)), threads};
}

template <class I, class Body>
void Device::for_each(I count, Body body, double walk) const {
    launch(*this, for_each_kernel<I, Body>, within_cache(*this, {dim3(divide_up(count, block_size))}, walk), count,
           body);
}

template <class Sums, class I, class Body, class Merge>
Sums Device::reduce(I count, Body body, Merge merge, double walk) const {
    const auto kernel = reduce_kernel<Sums, I, Body, Merge>;
    const Grid grid = within_cache(*this, resident_grid(*this, kernel, divide_up(count, block_size)), walk);
    auto* answer = reinterpret_cast<Sums*>(native.answer.get());
    launch(*this, kernel, grid, count, body, merge, answer);
    wait();
    return *answer;
}

template <class Attempt>
void Device::in_order(Index count, int lanes, Attempt attempt) const {
    const Grid grid{dim3(divide_up(Offset(count) * lanes, block_size))};
    launch(*this, in_order_kernel<Attempt>, grid, count, lanes, attempt);
}

template <class State, class Body>
void Device::for_each_entry(Shape shape, const State* state, Body body) const {
    const auto kernel = for_each_entry_kernel<State, Body>;
    const Grid grid = resident_grid(*this, kernel, divide_up(shape.rows, block_size), shape.columns);
    launch(*this, kernel, grid, shape.rows, state, body);
}

template <class State, class Body, class Finish>
void Device::sum_entries(Shape shape, const State* state, Body body, Finish finish) const {
    const auto kernel = sum_entries_kernel<State, Body, Finish>;
    const Grid grid = resident_grid(*this, kernel, divide_up(shape.rows, block_size), shape.columns);
    launch(*this, kernel, grid, shape.rows, state, body, finish, ranks != nullptr ? Stage::own_part : Stage::whole);
    if (ranks == nullptr) return;
    sum_over_ranks(*this, native.scratch->of_block, shape.columns * shared_terms);
    launch(*this, kernel, {dim3(1, shape.columns)}, Index{0}, state, body, finish, Stage::finish);
}

}  // namespace krylite::on_gpu
