#pragma once

#include "io/mesh.hpp"
#include "krylite/options.hpp"

namespace krylite::problems {

/// `problem.mesh`, or else the box with its sides as groups, after `problem.refine`.
io::Mesh mesh_of(const Options& options);

}  // namespace krylite::problems
