// Renumbering the rows and columns of a matrix.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// New row k is old row row_order[k], and likewise for columns. The orders are not checked. Beyond the result, it
/// needs four bytes an entry, and a sort of only those rows that have hundreds of entries.
template <class T>
DeviceCsr<T> permute(const Device& device, const DeviceCsr<T>& a, const Array<Index>& row_order,
                     const Array<Index>& column_order);

}  // namespace krylite::KRYLITE_DEVICE
