// The sum of two sparse matrices.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// alpha A + beta B, on the union of the two patterns. Their sizes must agree.
template <class T>
DeviceCsr<T> add(const Device& device, T alpha, const DeviceCsr<T>& a, T beta, const DeviceCsr<T>& b);

/// Whether both have the same size and their entries in the same places.
bool same_pattern(const Device& device, const Pattern& a, const Pattern& b);

}  // namespace krylite::KRYLITE_DEVICE
