// Symmetric matrices of which a file holds only one triangle, and does not say so.
// The triangle may be one of blocks, as in PETSc's SBAIJ, and then the blocks on the diagonal are there in full.
#pragma once

#include <functional>

#include "io/matrix/assemble.hpp"

namespace krylite::io {

/// Throws, and asks for `problem.mirror`, if the square matrix may be one triangle of a symmetric one.
void refuse_lone_triangle(const AnyCsr& matrix, std::string_view file);

/// False if the matrix of `size` rows is surely no triangle. Each rank passes its own rows, which start at
/// `first_row`, and `on_any_rank` tells whether something holds on any of them.
bool may_be_triangle(const AnyCsr& rows, Offset first_row, Offset size, const std::function<bool(bool)>& on_any_rank);

/// Completes the matrix. With no `symmetry` given, the values must leave only one.
AnyCsr mirror_triangle(AnyCsr triangle, std::optional<Symmetry> symmetry, std::string_view file);

}  // namespace krylite::io
