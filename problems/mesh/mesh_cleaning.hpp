// From the elements that a file lists to a mesh that keeps the promises of `Mesh`.
#pragma once

#include "problems/mesh/mesh.hpp"

namespace krylite::problems {

/// Keeps one of the elements that have the same nodes, and gives it the groups of all.
void merge_repeated_elements(Mesh& mesh);

/// Drops the nodes and elements that are no part of a cell, with a note.
void drop_detached(Mesh& mesh);

}  // namespace krylite::problems
