// Estimates of the extreme eigenvalues of M A, from a dozen products.
#pragma once

#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// For any A and M. It converges slowly, so it has a margin.
template <class T>
double radius_by_power_iteration(const Device& device, Operator<T>& a, Operator<T>& m, Index rows);

struct EigenvalueRange {
    double smallest, largest;
};

/// For Hermitian A and M, and a definite M. It also finds a mode that lives on a few rows among millions, which the
/// power iteration misses and a smoother would then magnify. `inverse_size` is one over the size of each row of A, or
/// 0.
/// It stops early once it has found an eigenvalue above `enough`.
template <class T>
EigenvalueRange range_by_lanczos(const Device& device, Operator<T>& a, Operator<T>& m, const Array<T>& inverse_size,
                                 double enough = DBL_MAX);

}  // namespace krylite::KRYLITE_DEVICE
