// Floating regions: connected sets of rows that all sum to zero, as pure Neumann conditions leave them.
#pragma once

#include "sparse/distributed/halo.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct FloatingRegions {
    DeviceCsr<T> constants;  ///< an orthonormal column for each region
    double imbalance = 0;    ///< the largest sum of one of their rows, as a share of the sum of its magnitudes
};

/// Row sums count as zero where rounding explains them, to double precision or to as few as six digits.
/// Regions are not followed from rank to rank, so with a border only a matrix that floats as a whole is found.
template <class T>
FloatingRegions<T> floating_regions(Device& device, const DeviceCsr<T>& a, const Border<T>& border);

/// `a` with each floating row's sum taken off its diagonal: the singular matrix that it was rounded from.
template <class T>
DeviceCsr<T> rebalanced(Device& device, const DeviceCsr<T>& a, const Border<T>& border, const Pattern& constants);

template <class T>
struct RowTotal {
    T sum = 0;
    double magnitudes = 0;
};

/// Calls visit(value) for each entry of row i. The border may be absent.
template <class T, class Visit>
KRYLITE_ON_DEVICE void for_row_values(const MatrixView<T>& a, const MatrixView<T>& border, Index i, Visit visit) {
    for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) visit(a.value[k]);
    if (border.rows == 0) return;
    for (Offset k = border.begin(i); k < border.end(i); ++k) visit(border.value[k]);
}

template <class T>
KRYLITE_ON_DEVICE RowTotal<T> row_total(const MatrixView<T>& a, const MatrixView<T>& border, Index i) {
    RowTotal<T> total;
    for_row_values(a, border, i, [&](T value) {
        total.sum += value;
        total.magnitudes += magnitude(value);
    });
    return total;
}

}  // namespace krylite::KRYLITE_DEVICE
