#pragma once

#include "apps/run/distribution.hpp"

namespace krylite::app {

/// Where the non-zeros of a square matrix lie.
struct Sparsity {
    Index rows;
    std::span<const Offset> row_start;
    std::span<const Index> column;
};

/// For one rank alone. If the even split of `distribution` cuts many entries and METIS finds a much better one, it
/// takes that. Groups of `node_size` rows stay together; with 1, the size is read off the pattern.
void improve_partition(Distribution& distribution, const Sparsity& a, Index node_size, std::vector<std::string>& notes);

}  // namespace krylite::app
