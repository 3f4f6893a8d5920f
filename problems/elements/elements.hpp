#pragma once

#include <memory>

#include "krylite/options.hpp"
#include "problems/discretisation.hpp"

namespace krylite::problems {

/// Diffusion or elasticity by linear elements. Every node is an unknown, or has one for each axis.
/// `from_file` is what `problem.mesh` holds, before any refinement. Without it, the mesh is of the box.
std::unique_ptr<Discretisation> linear_elements(Options options, std::optional<Mesh> from_file);

}  // namespace krylite::problems
