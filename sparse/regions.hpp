#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// For each row of a square matrix, the lowest row that a chain of non-zero entries, in either direction, joins it to.
template <class T>
Array<Index> regions_of(Device& device, const DeviceCsr<T>& matrix);

}  // namespace krylite::KRYLITE_DEVICE
