#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Rows sorted into compact clusters of a few hundred, so that neighbours are mostly close. Unlike a Cuthill-McKee
/// order it leaves no band, but it takes a few dozen parallel steps where that takes one for each front.
Array<Index> cluster_order(const Device& device, const Pattern& pattern);

}  // namespace krylite::KRYLITE_DEVICE
