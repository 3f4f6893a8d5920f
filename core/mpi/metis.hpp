// METIS is in a module of its own, which only a run that partitions a matrix loads.
#pragma once

#include <vector>

#include "krylite/error.hpp"

namespace krylite {

/// The neighbours of each node. It is symmetric, and has no loops or repeats.
using Graph = std::vector<std::vector<int>>;

/// Writes the part of each node, and returns whether it could.
extern "C" KRYLITE_API bool krylite_metis_partition(const Graph& graph, int parts, int* owner);

}  // namespace krylite
