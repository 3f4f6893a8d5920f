// From entries in any order to CSR.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Arrays that the device can read.
template <class T>
struct DeviceTriplets {
    Index rows, columns;
    Offset count;
    const Index* row;
    const Index* column;
    const T* value;
};

/// Entries in the same place are summed in the order given. Throws for an index out of range or a value that is not
/// finite.
template <class T>
DeviceCsr<T> compress(Device& device, const DeviceTriplets<T>& triplets);

}  // namespace krylite::KRYLITE_DEVICE
