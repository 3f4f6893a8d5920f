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
/// Regions are not followed from rank to rank, so with an off-diagonal block only a matrix that floats as a whole is
/// found.
template <class T>
FloatingRegions<T> floating_regions(const Device& device, const DeviceCsr<T>& matrix,
                                    const OffDiagonalBlock<T>& off_diagonal);

/// `matrix` with each floating row's sum taken off its diagonal: the singular matrix that it was rounded from.
template <class T>
DeviceCsr<T> rebalanced(const Device& device, const DeviceCsr<T>& matrix, const OffDiagonalBlock<T>& off_diagonal,
                        const Pattern& constants);

template <class T>
struct RowTotal {
    T sum = 0;
    double magnitudes = 0;
};

/// Calls visit(value) for each entry of row i. The off-diagonal block may be absent.
template <class T, class Visit>
KRYLITE_ON_DEVICE void for_row_values(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i, Visit visit) {
    for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) visit(a.value[k]);
    if (off_diagonal.rows == 0) return;
    for (Offset k = off_diagonal.begin(i); k < off_diagonal.end(i); ++k) visit(off_diagonal.value[k]);
}

template <class T>
KRYLITE_ON_DEVICE RowTotal<T> row_total(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i) {
    RowTotal<T> total;
    for_row_values(a, off_diagonal, i, [&](T value) {
        total.sum += value;
        total.magnitudes += magnitude(value);
    });
    return total;
}

}  // namespace krylite::KRYLITE_DEVICE
