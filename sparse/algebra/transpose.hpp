// Exchanging rows and columns.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

struct TransposedPattern : Pattern {
    Array<Offset> source;  ///< for each entry, its position in the original
};

TransposedPattern transpose_pattern(const Device& device, const Pattern& a);

/// The transpose of the matrix that has these values on the original pattern. It shares the arrays of `pattern`.
template <class T>
DeviceCsr<T> transpose_values(const Device& device, const TransposedPattern& pattern, const T* values, bool conjugated);

template <class T>
DeviceCsr<T> transpose(const Device& device, const DeviceCsr<T>& a, bool conjugated = false) {
    return transpose_values(device, transpose_pattern(device, a), a.value.data(), conjugated);
}

}  // namespace krylite::KRYLITE_DEVICE
