// Gaussian elimination that drops whatever falls outside the pattern of A and its diagonal.
#pragma once

#include "precond/two_sweeps.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Of A with its diagonal times 1 + `shift`. A diagonal entry that the pattern lacks starts as zero.
template <class T>
Factors<T> eliminate(Device& device, const DeviceCsr<T>& matrix, const Schedule& schedule, double shift);

}  // namespace krylite::KRYLITE_DEVICE
