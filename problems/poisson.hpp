#pragma once

#include "core/option.hpp"
#include "krylite/csr.hpp"

namespace krylite::problems {

/// The keys of `problem.grid`.
OptionTable grid_option_table();

/// The negative Laplacian by central differences on a square or cube of unit spacing, with zero on the boundary:
/// 2 * dimensions on the diagonal and -1 for each neighbour. The unknowns are the interior points, x varying fastest.
Csr<double> poisson(int dimensions, Index points);

/// The same on the grid that the options describe.
Csr<double> poisson(const Options& options);

}  // namespace krylite::problems
