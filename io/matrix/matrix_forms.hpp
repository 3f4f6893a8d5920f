// From the form that a file has to the form that is wanted.
#pragma once

#include "io/matrix/assemble.hpp"

namespace krylite::io {

/// The zeros of a dense matrix are left out; those that a sparse one stores are kept.
AnyCsr as_sparse(std::variant<AnyCsr, AnyDense> matrix);
AnyDense as_dense(std::variant<AnyCsr, AnyDense> matrix);

/// As `as_dense`, but refuses a sparse matrix that is too large both ways to be meant as vectors.
AnyDense as_vectors(std::variant<AnyCsr, AnyDense> matrix, std::string_view file);

/// From values that are listed row by row.
template <class T>
Dense<T> from_rows(Index rows, Index columns, std::vector<T> values);

/// Calls visit(row, column, value).
template <class T, class Visit>
void for_each_entry(const Csr<T>& a, Visit visit) {
    for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) visit(row, a.column[k], a.value[k]);
    }
}

}  // namespace krylite::io
