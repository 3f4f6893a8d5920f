// CSR from entries in any order, by counting each row's. sparse/algebra/triplets.hpp sorts them all instead, as a GPU
// must, which on the host takes 8 times as long (7 million entries in a file's usual order).
#pragma once

#include <algorithm>
#include <limits>
#include <string_view>
#include <vector>

#include "core/host_arrays.hpp"
#include "core/matrix_data.hpp"

namespace krylite::io {

enum class Symmetry { general, symmetric, skew, hermitian };

/// A(j, i), given A(i, j).
template <class T>
T mirrored(T value, Symmetry symmetry) {
    if constexpr (is_std_complex<T>) {
        if (symmetry == Symmetry::hermitian) return std::conj(value);
    }
    return symmetry == Symmetry::skew ? -value : value;
}

/// The least and the greatest of some indices.
struct IndexBounds {
    Index least = std::numeric_limits<Index>::max();
    Index greatest = -1;

    void include(Index index) {
        least = std::min(least, index);
        greatest = std::max(greatest, index);
    }
    [[nodiscard]] bool meets(Index begin, Index end) const { return least < end && greatest >= begin; }
};

/// A run of a file's entries.
template <class T>
struct Triplets {
    std::vector<Index> row;
    std::vector<Index> column;
    std::vector<T> value;
    IndexBounds row_bounds;
    IndexBounds column_bounds;

    void reserve(std::size_t count) {
        row.reserve(count);
        column.reserve(count);
        value.reserve(count);
    }
    void add(Index i, Index j, T entry) {
        row.push_back(i);
        column.push_back(j);
        value.push_back(entry);
        row_bounds.include(i);
        column_bounds.include(j);
    }
};

/// The memory that `assemble` and its input take.
template <class T>
double assembly_bytes(double rows, double entries, Symmetry symmetry) {
    const double stored = symmetry == Symmetry::general ? entries : 2 * entries;
    return entries * (2 * sizeof(Index) + sizeof(T)) + csr_bytes<T>(rows, stored);
}

/// Entries off the diagonal are mirrored unless the matrix is general. Then as `sort_and_sum_rows`.
template <class T>
Csr<T> assemble(Index rows, Index columns, std::vector<Triplets<T>> runs, Symmetry symmetry);

template <class T>
Csr<T> assemble(Index rows, Index columns, Triplets<T> entries, Symmetry symmetry = Symmetry::general) {
    std::vector<Triplets<T>> runs;
    runs.push_back(std::move(entries));
    return assemble(rows, columns, std::move(runs), symmetry);
}

/// Sorts each row by column, and adds repeated entries in the order given, so every thread count gives the same bits.
template <class T>
void sort_and_sum_rows(Csr<T>& a);

}  // namespace krylite::io
