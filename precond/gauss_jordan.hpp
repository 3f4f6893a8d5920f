// Gauss-Jordan elimination, which turns a small dense matrix into its inverse by one step for each pivot.
#pragma once

#include "core/scalar.hpp"

namespace krylite {

/// Entry (i, j) of `b` after step k, where `inverse` is one over the pivot b(k, k).
template <class Matrix, class T>
KRYLITE_INLINE T after_gauss_jordan_step(const Matrix& b, int k, T inverse, int i, int j) {
    const T factor = i == k ? inverse : -b(i, k) * inverse;
    if (j == k) return factor;
    return (i == k ? T(0) : b(i, j)) + factor * b(k, j);
}

}  // namespace krylite
