// Merging groups of rows, and the same groups of columns, into one each: T^T A T, where T has a single 1 in a row.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr Index no_group = -1;

struct Groups {
    Array<Index> of_row;  ///< `no_group` for a row that is left out
    Pattern members;      ///< each group's rows, ascending

    [[nodiscard]] Index count() const { return members.rows; }
};

Groups groups_of(const Device& device, const Array<Index>& of_row, Index count);

/// T itself.
template <class T>
DeviceCsr<T> indicator_of(const Device& device, const Groups& groups);

/// T^T.
template <class T>
DeviceCsr<T> summation_of(const Device& device, const Groups& groups);

/// `known` may be the pattern of an earlier result for the same groups and the same pattern of `matrix`.
template <class T>
DeviceCsr<T> galerkin_product(const Device& device, const DeviceCsr<T>& matrix, const Groups& groups,
                              const Pattern* known = nullptr);

/// Each device's own part of that. `sizes` counts the entries of each group's rows.
template <class T>
DeviceCsr<T> merge_rows(const Device& device, const DeviceCsr<T>& matrix, const Groups& groups,
                        const Array<Index>& sizes, const Pattern* known);

}  // namespace krylite::KRYLITE_DEVICE
