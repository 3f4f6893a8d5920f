// The walk along a row of DIA, whatever its values come from.
#pragma once

#include <algorithm>

#include "sparse/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct DiagonalLayout : RowLayout<T> {
    /// Diagonals whose loads go out together. Stencils in 3D have 7 or 27.
    static constexpr int batch = 7;
    static_assert(most_diagonals % batch == 0);

    int count;
    Index offset[most_diagonals] = {};

    DiagonalLayout(const Pattern& a, const std::vector<Index>& diagonals)
        : RowLayout<T>{a.rows, a.columns}, count(int(diagonals.size())) {
        std::ranges::copy(diagonals, offset);
    }

    /// Where a diagonal leaves the matrix its value is zero, and any column will do.
    [[nodiscard]] KRYLITE_INLINE Index column_on(int d, Index row) const {
        return Index(lesser(unsigned(row) + unsigned(offset[d]), unsigned(this->columns - 1)));
    }

    template <class Value, class Visit>
    KRYLITE_ON_DEVICE void walk(Index row, Value value_on, Visit visit) const {
        const auto walk_batch = [&](int first) {
            KRYLITE_UNROLL(batch)
            for (int d = first; d < first + batch; ++d) visit(d < count ? value_on(d) : T(0), column_on(d, row));
        };
        walk_batch(0);  // apart, so that its offsets are plain constants
        for (int first = batch; first < count; first += batch) walk_batch(first);
    }

    /// y = A x for a tile, one diagonal at a time.
    template <class Value>
    KRYLITE_INLINE void sweep_tile(Index first, Index rows, Value value_at, const T* x, T* __restrict y) const {
        for (Index i = 0; i < rows; ++i) y[i] = 0;
        for (int d = 0; d < count; ++d) {
            const Offset shift = Offset{first} + offset[d];
            const Offset end = lesser<Offset>(rows, this->columns - shift);
            for (Offset i = greater<Offset>(0, -shift); i < end; ++i) y[i] += value_at(d, first + i) * x[shift + i];
        }
    }
};

}  // namespace krylite::KRYLITE_DEVICE
