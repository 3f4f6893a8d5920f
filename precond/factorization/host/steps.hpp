// The steps of `factor_on_host`.
#pragma once

#include <algorithm>
#include <numeric>

#include "precond/factorization/factoring.hpp"

namespace krylite {

/// As good as the magnitude for comparing entries, and far cheaper for complex ones.
template <class T>
double size_of(T value) {
    return std::fabs(real_part(value)) + std::fabs(imaginary_part(value));
}

/// The largest entry of row i, or 1 if it has none.
template <class T>
double row_size(const Csr<T>& a, Index i) {
    double size = 0;
    for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) size = std::max(size, size_of(a.value[k]));
    return size > 0 ? size : 1;
}

inline std::vector<Index> identity_order(Index count) {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

inline std::vector<Index> places_in(const std::vector<Index>& order) {
    std::vector<Index> place(order.size());
    for (Index k = 0; k < Index(order.size()); ++k) place[order[k]] = k;
    return place;
}

/// Moves each entry from column j to place[j], and sorts the rows.
template <class T>
void move_columns(Csr<T>& a, const std::vector<Index>& place) {
    std::vector<T> dense(a.columns);
    for (Index i = 0; i < a.rows; ++i) {
        const Offset begin = a.row_start[i], end = a.row_start[i + 1];
        for (Offset k = begin; k < end; ++k) {
            a.column[k] = place[a.column[k]];
            dense[a.column[k]] = a.value[k];
        }
        std::sort(a.column.begin() + begin, a.column.begin() + end);
        for (Offset k = begin; k < end; ++k) a.value[k] = dense[a.column[k]];
    }
}

/// Entry (i, j) is multiplied by row[i] * column[j].
struct Scaling {
    std::vector<double> row, column;
};

/// Brings the sum of each row and column of `sizes` near 1. A symmetric matrix stays so.
Scaling equilibrate(const HostPattern& a, std::span<const double> sizes, const Checkpoint& checkpoint);

struct Matching {
    std::vector<Index> row_of_column;
    Index unmatched = 0;  ///< rows for which no order has a non-zero diagonal entry
};

/// The order of the rows with the largest product on the diagonal. It refines `scaling`, so that those entries become
/// 1 and no other is larger.
Matching match_rows(const HostPattern& a, std::span<const double> sizes, Scaling& scaling,
                    const Checkpoint& checkpoint);

/// Throws if complete factors, with their pivots on the diagonal, would take more memory or work than the plan allows.
void require_affordable(const HostPattern& a, double flops_per_product, const FactoringPlan& plan);

// These two may exchange columns, and leave `row_order` empty.
template <class T>
HostFactors<T> incomplete_factors(const Csr<T>& a, const FactoringPlan& plan);
template <class T>
HostFactors<T> complete_factors(const Csr<T>& a, const FactoringPlan& plan);

}  // namespace krylite
