#pragma once

#include "krylite/options.hpp"
#include "problems/grid.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::problems {

/// The box cut into simplices, with its sides as groups.
Mesh box_mesh(const Grid& grid);

/// As often as `problem.refine` says.
Mesh refined(Mesh mesh, const Options& options);

}  // namespace krylite::problems
