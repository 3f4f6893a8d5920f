// From CSR to the format that products run on.
#pragma once

#include <functional>
#include <memory>

#include "krylite/matrix.hpp"
#include "sparse/device_csr.hpp"
#include "sparse/formats/plan.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class StoredMatrix : public Operator<T> {
public:
    /// The way back, through which any format converts to any other. Stored zeros may be dropped.
    [[nodiscard]] virtual DeviceCsr<T> to_csr(const Device& device) const = 0;
    /// Takes new values on the same pattern, if the layout suits them. Otherwise it must be made anew.
    virtual bool update_values(const Device& /*device*/, const DeviceCsr<T>& /*a*/) { return false; }

    std::size_t bytes = 0;
    Offset places = 0;     ///< entries that a product multiplies, padding included
    Offset irregular = 0;  ///< entries in the remainder
};

template <class T>
using Stored = std::unique_ptr<StoredMatrix<T>>;

/// Lays `a` out as the `storage` options say. If it renumbers the matrix, that does not show outside.
template <class T>
Stored<T> store(const Device& device, const DeviceCsr<T>& a, const Options& options, StorageReport& report);

/// The same, but never in another numbering.
template <class T>
Stored<T> store_as_numbered(const Device& device, const DeviceCsr<T>& a, const Options& options, StorageReport& report);

template <class T>
struct Renumbered {
    Stored<T> stored;
    DeviceCsr<T> a;
    Array<Index> order;  ///< new row k is old row order[k]; empty if the numbering was kept
};

/// The same, for a caller that takes on the new numbering. The rows of a node stay together and in their order.
template <class T>
Renumbered<T> store_renumbered(const Device& device, const DeviceCsr<T>& a, const Options& options,
                               StorageReport& report, Renumbering if_auto, const std::function<int()>& node_size);

/// For a matrix within a preconditioner, which the `storage` options do not reach.
template <class T>
Stored<T> store_for_part(const Device& device, const DeviceCsr<T>& a);

/// As it is, for a matrix so small that a product takes the time of its launch in any format.
template <class T>
Stored<T> store_as_csr(const Device& device, const DeviceCsr<T>& a);

/// Products straight from the arrays of `a`, at a fair speed for any row lengths.
template <class T>
Stored<T> store_in_place(const Device& device, const DeviceCsr<T>& a);

// The formats. Each returns null if too much of the matrix lies outside what it holds well.
#define KRYLITE_DECLARE_FORMAT(store_function) \
    template <class T>                         \
    Stored<T> store_function(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan)
KRYLITE_DECLARE_FORMAT(store_coo);
KRYLITE_DECLARE_FORMAT(store_csr);
KRYLITE_DECLARE_FORMAT(store_csc);
KRYLITE_DECLARE_FORMAT(store_ell);
KRYLITE_DECLARE_FORMAT(store_dia);
KRYLITE_DECLARE_FORMAT(store_dia_table);
KRYLITE_DECLARE_FORMAT(store_stencil);
KRYLITE_DECLARE_FORMAT(store_sell);
KRYLITE_DECLARE_FORMAT(store_bsr);
KRYLITE_DECLARE_FORMAT(store_dense);

// Kernels for CSR that only a GPU has.
KRYLITE_DECLARE_FORMAT(store_for_merge_path);
KRYLITE_DECLARE_FORMAT(store_for_csr_strategy);
KRYLITE_DECLARE_FORMAT(store_for_cusparse);

/// A kernel that works on the CSR arrays as they are.
template <class T>
struct CsrKernel : StoredMatrix<T> {
    explicit CsrKernel(const DeviceCsr<T>& matrix) : a(matrix) { this->bytes = a.bytes(); }
    [[nodiscard]] DeviceCsr<T> to_csr(const Device& /*device*/) const override { return a; }

    DeviceCsr<T> a;
};

}  // namespace krylite::KRYLITE_DEVICE
