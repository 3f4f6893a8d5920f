#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// The reverse Cuthill-McKee order of a square pattern: new row k is old row order[k]. Neighbours end up close.
Array<Index> reverse_cuthill_mckee(const Device& device, const Pattern& a);

}  // namespace krylite::KRYLITE_DEVICE
