#pragma once

#include "problems/elements/domain.hpp"

namespace krylite::problems {

/// Throws if two parts of a mesh, or two groups of cells, touch or overlap where they share no nodes, so that nothing
/// would cross. Faces that a condition names are meant to be boundary, and so is a crack within one part and group.
void check_no_seams(const Options& options, const Mesh& mesh);

}  // namespace krylite::problems
