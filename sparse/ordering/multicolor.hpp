#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// The rows of each colour. The colours go round in a `cycle` along the natural order, and more are added where needed.
/// Coupled rows differ in colour, unless the pattern is not symmetric or a row has 64 colours around it.
Pattern color_classes(const Device& device, const Pattern& pattern, int cycle);

/// Rows sorted by colour, where coupled rows differ in colour: sweeps in this order have one level for each.
Array<Index> multicolor_order(const Device& device, const Pattern& pattern);

}  // namespace krylite::KRYLITE_DEVICE
