#include "sparse/formats/coo.hpp"
#include "sparse/formats/cuda/carries.cuh"

namespace krylite::on_gpu {

namespace {

/// A warp sums its span of entries by a segmented scan, and stores each row that ends in it.
template <class T>
__global__ void __launch_bounds__(block_size)
    segmented_scan_kernel(Pass pass, Offset count, const Index* rows, const Index* columns, const T* values, const T* x,
                          T* y, Index* carry_row, T* carry) {
    constexpr int rounds = Coo<T>::span / warp_size;
    pass.begin();
    const Offset piece = (Offset(blockIdx.x) * block_size + threadIdx.x) / warp_size;
    const int lane = threadIdx.x % warp_size;
    if (piece * Coo<T>::span >= count || pass.stop_mask.closed()) return;

    Index row[rounds];
    bool ends_row[rounds];
    T term[rounds];
#pragma unroll
    for (int r = 0; r < rounds; ++r) {
        const Offset k = piece * Coo<T>::span + r * warp_size + lane;
        row[r] = k < count ? load(rows + k) : no_carry;
        ends_row[r] = k + 1 >= count || load(rows + k + 1) != row[r];
        term[r] = k < count ? load_once(values + k) * load(x + load_once(columns + k)) : T(0);
    }
    T open = 0;
#pragma unroll
    for (int r = 0; r < rounds; ++r) {
        const unsigned ends_before = __ballot_sync(whole_warp, ends_row[r]) & ((1U << lane) - 1);
        const int segment_start = warp_size - __clz(ends_before);
        T sum = lane == 0 ? open + term[r] : term[r];
        for (int apart = 1; apart < warp_size; apart *= 2) {
            const T earlier = exchange_parts(sum, [=](auto part) { return __shfl_up_sync(whole_warp, part, apart); });
            if (lane - apart >= segment_start) sum += earlier;
        }
        if (ends_row[r] && row[r] != no_carry) y[row[r]] = sum;
        open = exchange_parts(ends_row[r] ? T(0) : sum,
                              [](auto part) { return __shfl_sync(whole_warp, part, warp_size - 1); });
    }
    if (lane == warp_size - 1) {
        carry_row[piece] = ends_row[rounds - 1] ? no_carry : row[rounds - 1];
        carry[piece] = open;
    }
}

}  // namespace

template <class T>
void Coo<T>::multiply(const Device& device, const T* x, T* y) const {
    launch(device, segmented_scan_kernel<T>,
           {dim3(divide_up(carry_.size(), block_size / warp_size)), block_size, 0, true}, row.size(), row.data(),
           column.data(), value.data(), x, y, carry_row_.data(), carry_.data());
    add_carries(device, carry_row_, carry_, y);
}

KRYLITE_INSTANTIATE_CLASS(Coo)

}  // namespace krylite::on_gpu
