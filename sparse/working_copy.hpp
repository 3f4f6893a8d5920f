// A matrix in the precision in which a method or a preconditioner works.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/distributed/halo.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class W>
struct WorkingCopy {
    DeviceCsr<W> a;
    OffDiagonalBlock<W> off_diagonal;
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
WorkingCopy<W> working_copy(const Device& device, const DeviceCsr<T>& a, const OffDiagonalBlock<T>& off_diagonal,
                            double largest_entry) {
    if constexpr (std::is_same_v<W, T>) {
        return {a, off_diagonal};
    } else {
        const double scale = normalizer(largest_entry);
        return {narrowed<W>(device, a, scale),
                off_diagonal ? OffDiagonalBlock<W>{off_diagonal.halo, narrowed<W>(device, off_diagonal.entries, scale)}
                             : OffDiagonalBlock<W>{},
                scale};
    }
}

}  // namespace krylite::KRYLITE_DEVICE
