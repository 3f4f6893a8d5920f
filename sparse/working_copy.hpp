// A matrix in the precision in which a method or a preconditioner works.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/system_matrix.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Rows that differ more in size could take products beyond the range of single precision.
constexpr double widest_range_in_single = 1e12;

template <class W>
struct WorkingCopy {
    SystemMatrix<W> matrix;
    double scale = 1;  ///< by which the entries were multiplied, so that they fit in W
};

/// It shares the pattern.
template <class W, class T>
DeviceCsr<W> narrowed(const Device& device, const DeviceCsr<T>& a, double scale) {
    const T* value = a.value.data();
    return {a, tabulate<W>(device, a.nonzeros(), [=] KRYLITE_FN(Offset k) { return W(scale * value[k]); })};
}

/// Nothing is copied if W is T.
template <class W, class T>
WorkingCopy<W> working_copy(const Device& device, const SystemMatrix<T>& matrix) {
    if constexpr (std::is_same_v<W, T>) {
        return {matrix};
    } else {
        const double scale = normalizer(matrix.sizes.largest);
        SystemMatrix<W> copy{.a = narrowed<W>(device, matrix.a, scale),
                             .sizes = matrix.sizes,
                             .is_hermitian = matrix.is_hermitian,
                             .known_node_size = matrix.known_node_size,
                             .callers_row = matrix.callers_row,
                             .global_nonzeros = matrix.global_nonzeros};
        if (matrix.off_diagonal)
            copy.off_diagonal = {matrix.off_diagonal.halo, narrowed<W>(device, matrix.off_diagonal.entries, scale)};
        copy.sizes.of_row = {};
        copy.sizes.largest *= scale;
        copy.sizes.smallest *= scale;
        return {copy, scale};
    }
}

}  // namespace krylite::KRYLITE_DEVICE
