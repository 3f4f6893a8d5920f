#pragma once

#include "core/device.hpp"

namespace krylite::KRYLITE_DEVICE {

/// y = A x, for a dense matrix stored by rows: cuBLAS on a GPU, and Eigen on the CPU.
template <class T>
void multiply_dense(const Device& device, const T* a, Input<T> x, Vectors<T> y);

/// Does beforehand what the first product would allocate.
void prepare_dense(const Device& device);

}  // namespace krylite::KRYLITE_DEVICE
