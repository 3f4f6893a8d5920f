// From CSR to the format that products run on.
#pragma once

#include <memory>

#include "krylite/matrix.hpp"
#include "sparse/device_csr.hpp"
#include "sparse/operator.hpp"
#include "sparse/plan.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class StoredMatrix : public Operator<T> {
public:
    using Operator<T>::Operator;

    std::size_t bytes = 0;
    Offset places = 0;     ///< entries that a product multiplies, padding included
    Offset irregular = 0;  ///< entries in the remainder
};

template <class T>
using Stored = std::unique_ptr<StoredMatrix<T>>;

/// Lays `a` out as the `storage` options say.
template <class T>
Stored<T> store(Device& device, const DeviceCsr<T>& a, const Options& options, StorageReport& report);

/// Products straight from the arrays of `a`, at a fair speed for any row lengths.
template <class T>
Stored<T> store_in_place(Device& device, const DeviceCsr<T>& a);

// The formats. Each returns null if too much of the matrix lies outside what it holds well.
template <class T>
Stored<T> store_csr(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan);
template <class T>
Stored<T> store_ell(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan);
template <class T>
Stored<T> store_dia(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan);

// Kernels that only a GPU has.
template <class T>
Stored<T> store_for_merge_path(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan);
template <class T>
Stored<T> store_for_cusparse(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan);

#define KRYLITE_INSTANTIATE_FORMAT(store_function)                                                                   \
    template Stored<double> store_function(Device&, const DeviceCsr<double>&, const StoragePlan&);                   \
    template Stored<float> store_function(Device&, const DeviceCsr<float>&, const StoragePlan&);                     \
    template Stored<Complex<double>> store_function(Device&, const DeviceCsr<Complex<double>>&, const StoragePlan&); \
    template Stored<Complex<float>> store_function(Device&, const DeviceCsr<Complex<float>>&, const StoragePlan&);

}  // namespace krylite::KRYLITE_DEVICE
