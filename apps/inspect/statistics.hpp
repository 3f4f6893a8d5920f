// What a matrix is like, from every one of its entries.
#pragma once

#include <vector>

#include "krylite/csr.hpp"

namespace krylite::app {

/// The number of rows that have from `shortest` to `longest` entries.
struct LengthBin {
    Index shortest = 0, longest = 0, rows = 0;
};

/// All false for a matrix that is not square. An entry that is not stored counts as zero, except in `pattern`.
struct SymmetryFindings {
    bool pattern = false;
    bool exact = false;
    bool nearly = false;     ///< to 1e-12
    bool hermitian = false;  ///< to 1e-12
};

/// Counts of rows, by how the diagonal entry compares with the sum of the others' magnitudes.
struct Dominance {
    Index weak_rows = 0;  ///< the strict ones included
    Index strict_rows = 0;
    Index zero_diagonals = 0;
};

struct Statistics {
    Index rows = 0, columns = 0;
    Offset nonzeros = 0;
    bool complex = false;
    double fill_ratio = 0;         ///< non-zeros over places
    double compression_ratio = 0;  ///< dense bytes over CSR bytes
    Index shortest_row = 0, longest_row = 0;
    double mean_row = 0;
    double imbalance = 0;                ///< the longest row over the mean
    std::vector<LengthBin> histogram{};  ///< 0, 1, 2 to 3, 4 to 7 and so on, from the first to the last in use
    Index lower_bandwidth = 0, upper_bandwidth = 0;
    SymmetryFindings symmetry{};
    Dominance dominance{};
    int block_size = 1;  ///< the node size that the solver finds, from a sample of the rows
};

/// `a` lies in host memory.
template <class T>
Statistics statistics_of(const CsrView<T>& a);

}  // namespace krylite::app
