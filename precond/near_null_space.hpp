// What the caller knows of the vectors that A makes small.
#pragma once

#include "core/device.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct Modes {
    Block<T> null;       ///< A sends these to zero
    Block<T> near_null;  ///< and these nearly so
    int node_size = 0;   ///< the unknowns of one node, if known
};

/// The translations and rotations of nodes at `coordinates`, which lie in the order of the unknowns.
template <class T>
Block<T> rigid_body_modes(const Device& device, const Array<double>& coordinates, int dimensions);

}  // namespace krylite::KRYLITE_DEVICE
