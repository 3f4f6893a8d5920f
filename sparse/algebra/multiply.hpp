// Sparse times sparse. The pattern comes first and apart, so that new values on the same patterns can skip it.
// With a matrix M `between`, the product is A M B, summed term by term with no matrix halfway. That suits short rows.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Every place of A B that some pair of entries reaches, even if their values cancel. a.columns must be b.rows.
Pattern multiply_patterns(const Device& device, const Pattern& a, const Pattern& b, const Pattern* between = nullptr);

/// A B on `product`, which must come from the patterns of a and b, and whose arrays the result shares.
/// Each entry is summed in the order of A's columns.
template <class T>
DeviceCsr<T> multiply_values(const Device& device, const DeviceCsr<T>& a, const DeviceCsr<T>& b, const Pattern& product,
                             const DeviceCsr<T>* between = nullptr);

template <class T>
DeviceCsr<T> multiply(const Device& device, const DeviceCsr<T>& a, const DeviceCsr<T>& b) {
    return multiply_values(device, a, b, multiply_patterns(device, a, b));
}

}  // namespace krylite::KRYLITE_DEVICE
