// Gaussian elimination that drops whatever falls outside the pattern of A and its diagonal.
#pragma once

#include "precond/factorization/two_sweeps.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Whether to search a finished row for the columns of the present one, and not walk along it. All the rows that meet
/// a dense one would otherwise take quadratic time.
KRYLITE_INLINE bool is_far_longer(Index finished, Offset present) { return finished > 64 + 16 * present; }

/// Of A with its diagonal times 1 + `shift`. A diagonal entry that the pattern lacks starts as zero.
template <class T>
Factors<T> eliminate(const Device& device, const DeviceCsr<T>& matrix, const Schedule& schedule, double shift);

}  // namespace krylite::KRYLITE_DEVICE
