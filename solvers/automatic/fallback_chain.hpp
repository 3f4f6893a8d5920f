// `auto` above the driver. It gives the driver one fully named solver after another: the next attempt of its plan, or
// the same one in double precision, whenever the present one cannot be set up, stalls or is too slow.
#pragma once

#include "solvers/outer_loop.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Null if the options leave nothing to it.
template <class T>
std::unique_ptr<Fallback<T>> fallback_chain_for(const Device& device, const Options& options);

}  // namespace krylite::KRYLITE_DEVICE
