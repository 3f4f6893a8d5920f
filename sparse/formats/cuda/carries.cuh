// Kernels that split the entries evenly cut rows in two. Each piece leaves the sum of its unfinished row as a carry.
#pragma once

#include "core/device.hpp"

namespace krylite::on_gpu {

constexpr Index no_carry = -1;

/// The last carry of each row gathers the row's carries, in order and so without atomics.
template <class T>
__global__ void __launch_bounds__(block_size)
    add_carries_kernel(Pass pass, Offset count, const Index* carry_row, const T* carry, T* y) {
    pass.begin();
    if (pass.stop_mask.closed()) return;
    const Offset piece = Offset(blockIdx.x) * block_size + threadIdx.x;
    const int lane = threadIdx.x % warp_size;
    const Index row = piece < count ? carry_row[piece] : no_carry;
    const bool is_last = row != no_carry && (piece + 1 == count || carry_row[piece + 1] != row);
    T sum = is_last ? carry[piece] : T(0);
    const bool has_more = is_last && piece > 0 && carry_row[piece - 1] == row;
    for (unsigned owners = __ballot_sync(whole_warp, has_more); owners != 0; owners &= owners - 1) {
        const int owner = __ffs(owners) - 1;
        const Index long_row = __shfl_sync(whole_warp, row, owner);
        T part = 0;
        for (Offset k = piece - lane + owner - 1 - lane; k >= 0 && carry_row[k] == long_row; k -= warp_size) {
            part += carry[k];
        }
        part = sum_lanes(part);
        if (lane == owner) sum += part;
    }
    if (is_last) y[row] += sum;
}

template <class T>
void add_carries(const Device& device, const Array<Index>& carry_row, const Array<T>& carry, T* y) {
    launch(device, add_carries_kernel<T>, {dim3(divide_up(carry.size(), block_size)), block_size, 0, true},
           carry.size(), carry_row.data(), carry.data(), y);
}

}  // namespace krylite::on_gpu
