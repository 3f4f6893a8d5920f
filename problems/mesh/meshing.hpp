#pragma once

#include "krylite/options.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::problems {

/// `problem.mesh`, or else the box with its sides as groups, after `problem.refine`.
io::Mesh mesh_of(const Options& options);

/// The two steps by which `mesh_of` makes a mesh from a file, for checks that cost less before the refinement.
io::Mesh read_mesh(const Options& options);
io::Mesh refined(io::Mesh mesh, const Options& options);

}  // namespace krylite::problems
