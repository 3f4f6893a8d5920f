// Facts about a matrix that set-up and diagnosis ask for.
#pragma once

#include <optional>

#include "sparse/device_csr.hpp"
#include "sparse/profile.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
Profile profile_of(Device& device, const DeviceCsr<T>& a);

template <class T>
Array<T> diagonal_of(Device& device, const DeviceCsr<T>& a);

struct RowSizes {
    Array<double> of_row;  ///< the largest magnitude in each row
    double largest = 0;
    double smallest = 0;  ///< among rows that are not zero
    bool has_zero_row = false;
    bool diagonal_is_positive = false;
};

template <class T>
RowSizes row_sizes_of(Device& device, const DeviceCsr<T>& a);

template <class T>
struct Asymmetry {
    Index row, column;
    T value, mirror;
};

/// The first entry that differs from its conjugate mirror by more than 1e-12 of the size of their two rows.
template <class T>
std::optional<Asymmetry<T>> find_asymmetry(Device& device, const DeviceCsr<T>& a, const RowSizes& sizes);

}  // namespace krylite::KRYLITE_DEVICE
