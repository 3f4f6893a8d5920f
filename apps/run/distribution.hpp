// Which rank has which rows, and the way of matrices and vectors from rank 0 and back.
#pragma once

#include "core/matrix_data.hpp"
#include "core/ranks.hpp"

namespace krylite::app {

struct Distribution {
    Ranks* ranks = nullptr;
    std::vector<Offset> first_row{};  ///< of each rank, and the end of the last
    std::vector<Index> order{};       ///< on rank 0, the user's number of each row; empty if the numbering is kept

    /// Equal shares, each a multiple of `granule`, which divides `rows`.
    static Distribution even(Ranks& ranks, Offset rows, Offset granule);

    [[nodiscard]] Offset first() const { return first_row[ranks->rank]; }
    [[nodiscard]] Offset last() const { return first_row[ranks->rank + 1]; }
    [[nodiscard]] Offset rows() const { return first_row.back(); }

    // All ranks call these. The whole is on rank 0, in the user's numbering.

    /// This rank's rows, with global columns in no order.
    template <class T>
    [[nodiscard]] Csr<T> spread(Csr<T> whole) const;
    template <class T>
    [[nodiscard]] Dense<T> spread(Dense<T> whole) const;
    template <class T>
    [[nodiscard]] Dense<T> collect(const Dense<T>& part) const;
};

/// Rank 0's number.
Offset from_first_rank(Ranks& ranks, Offset number);

}  // namespace krylite::app
