// The number of unknowns at each node of a mesh, read off the dense blocks that they leave in the pattern.
#pragma once

#include "sparse/profile.hpp"

namespace krylite {

constexpr int most_block_size = 8;

/// The places that `size` x `size` blocks would take for each entry: 1 if they are all full.
double block_fill(const Profile& a, int size);

/// 1 if the entries come in no blocks. Of the profile, only the shape and the sampled rows' columns are read.
int node_size_of(const Profile& a);

/// The same for CSR arrays in host memory, whose columns ascend within a row.
int node_size_of(Index rows, Index columns, const Offset* row_start, const Index* column);

}  // namespace krylite
