#pragma once

#include "krylite/options.hpp"
#include "problems/grid.hpp"

namespace krylite::problems {

/// Side 2 * axis is the low one, and the next the high one.
constexpr std::array<std::string_view, 6> side_names{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};

/// What `problem.grid` and `problem.refine` describe.
Grid grid_of(const Options& options);

/// Throws if one process cannot number that many `things`.
void check_index_limit(double count, std::string_view things);

}  // namespace krylite::problems
