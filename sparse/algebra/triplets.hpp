// From entries in any order to CSR. The way is kept, so that new values can follow it.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

struct Assembly {
    Pattern pattern;
    Array<Offset> order{};  ///< the given entries, sorted by their places; empty if they came so
    Array<Offset> first{};  ///< where in `order` each place's entries start; empty if each has one

    [[nodiscard]] Offset entries() const { return greater(order.size(), pattern.nonzeros()); }
};

/// The indices must be in range.
Assembly assembly_of(const Device& device, Index rows, Index columns, const Array<Index>& row_of,
                     const Array<Index>& column_of);

/// `values` lie in host or device memory, and are copied. Those in one place are summed in the order given.
/// Throws if the result is not finite.
template <class T>
DeviceCsr<T> assemble(const Device& device, const Assembly& assembly, const T* values);

}  // namespace krylite::KRYLITE_DEVICE
