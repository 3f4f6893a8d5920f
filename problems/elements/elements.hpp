#pragma once

#include <memory>

#include "problems/discretisation.hpp"

namespace krylite::problems {

/// Diffusion or elasticity by linear elements. Every node is an unknown, or has one for each axis.
std::unique_ptr<Discretisation> linear_elements(const Options& options);

}  // namespace krylite::problems
