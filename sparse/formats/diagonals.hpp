// The walk along a row of DIA, whatever its values come from.
#pragma once

#include <algorithm>

#include "sparse/formats/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Up to this many diagonals, as the commonest stencils have, take kernels of their own with no loop.
constexpr int few_diagonals = 7;

template <class T, bool Few>
struct DiagonalLayout : RowLayout<T> {
    static constexpr int batch = Few ? few_diagonals : 14;  ///< diagonals whose loads go out together
    static constexpr int most = Few ? few_diagonals : most_diagonals;
    static_assert(most % batch == 0);

    int count;
    Index offset[most] = {};

    DiagonalLayout(const Pattern& a, const std::vector<Index>& diagonals)
        : RowLayout<T>{a.rows, a.columns}, count(int(diagonals.size())) {
        std::ranges::copy(diagonals, offset);
    }

    /// Where a diagonal leaves the matrix its value is zero, and any column will do.
    [[nodiscard]] KRYLITE_INLINE Index column_on(int d, Index row) const {
        return Index(lesser(unsigned(row) + unsigned(offset[d]), unsigned(this->columns - 1)));
    }

    /// Calls visit(first diagonal, columns) for each batch. Values must be zero from `count` to the end of the last.
    template <class Visit>
    KRYLITE_ON_DEVICE void for_batches(Index row, Visit visit) const {
        KRYLITE_UNROLL(1)
        for (int first = 0; first < (Few ? batch : count); first += batch) {
            Index column[batch];
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) column[b] = column_on(first + b, row);
            visit(first, column);
        }
    }

    /// y = A x for a tile on the CPU.
    template <class Value>
    KRYLITE_INLINE void sweep_tile(Index first, Index rows, Value value_at, const T* x, T* __restrict y) const {
        const bool is_inside =
            count > 0 && first + Offset{offset[0]} >= 0 && first + rows + Offset{offset[count - 1]} <= this->columns;
        for (Index i = 0; i < rows; ++i) y[i] = 0;
        int d = 0;
        // Several diagonals at a time save passes over y.
        const auto add_groups = [&](auto size) {
            for (; is_inside && d + size <= count; d += size) {
                for (Offset i = first; i < first + rows; ++i) {
                    T sum = y[i - first];
                    for (int k = 0; k < size; ++k) sum += value_at(d + k, i) * x[i + offset[d + k]];
                    y[i - first] = sum;
                }
            }
        };
        add_groups(std::integral_constant<int, 7>{});
        add_groups(std::integral_constant<int, 5>{});
        for (; d < count; ++d) {
            const Offset shift = Offset{first} + offset[d];
            const Offset end = lesser<Offset>(rows, this->columns - shift);
            for (Offset i = greater<Offset>(0, -shift); i < end; ++i) y[i] += value_at(d, first + i) * x[shift + i];
        }
    }
};

}  // namespace krylite::KRYLITE_DEVICE
