// ELL: every row padded to one width, stored column by column. HYB is ELL with the tails of longer rows in COO.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "sparse/formats/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct EllLayout : RowLayout<T> {
    static constexpr bool has_fused_kernels = false;

    Index width;
    Offset stride;
    Index* column;
    T* value;

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        KRYLITE_UNROLL(4)
        for (Index k = 0; k < width; ++k)
            visit(load_once(value + k * stride + row), load_once(column + k * stride + row));
    }

    KRYLITE_INLINE void multiply_tile(Index first, Index count, const T* x, T* __restrict y) const {
        for (Index i = 0; i < count; ++i) y[i] = 0;
        for (Offset at = first; at < width * stride; at += stride) {
            for (Index i = 0; i < count; ++i) y[i] += value[at + i] * x[column[at + i]];
        }
    }
};

}  // namespace

template <class T>
Stored<T> store_ell(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const MatrixView<T> a = matrix.view();
    const Index width = plan.width;
    const Offset stride = stride_for(a.rows);
    device.require(
        double(stride) * width * (sizeof(T) + sizeof(Index)),
        fmt::format("ELL, with its padding of {} rows to {} entries each (try storage.format=auto),", a.rows, width));
    const Array<Index> columns = device.array<Index>(stride * width);
    const Array<T> values = device.array<T>(stride * width);
    const EllLayout<T> ell{{a.rows, a.columns}, width, stride, columns.data(), values.data()};
    const Array<Index> tails = tabulate<Index>(
        device, a.rows,
        [=] KRYLITE_FN(Index i) {
            const Index length = a.length(i);
            Index j = 0;  // padding repeats the last column, which is in cache
            for (Index k = 0; k < width; ++k) {
                if (k < length) j = a.column[a.begin(i) + k];
                ell.column[k * stride + i] = j;
                ell.value[k * stride + i] = k < length ? a.value[a.begin(i) + k] : T(0);
            }
            return length > width ? width : Remainder<T>::none;
        },
        matrix.walk());
    auto remainder = remainder_of(device, matrix, tails, false, plan.irregular_share);
    if (!remainder) return nullptr;
    return std::make_unique<RowMatrix<EllLayout<T>>>(ell, Offset{a.rows} * width, *remainder, columns, values);
}

KRYLITE_INSTANTIATE(store_ell)

}  // namespace krylite::KRYLITE_DEVICE
