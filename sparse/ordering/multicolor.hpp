#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Rows sorted by colour, where coupled rows differ in colour: sweeps in this order have one level for each.
Array<Index> multicolor_order(const Device& device, const Pattern& pattern);

}  // namespace krylite::KRYLITE_DEVICE
