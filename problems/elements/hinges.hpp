#pragma once

#include "problems/elements/supports.hpp"

namespace krylite::problems {

/// Throws if elastic parts that share only nodes or edges form a mechanism, and so can move without strain.
/// Parts that hold each other, as those of a three-hinged arch do, pass.
void check_no_hinges(const Mesh& mesh, const NodeLists& cells_at, const Supports& supports);

}  // namespace krylite::problems
