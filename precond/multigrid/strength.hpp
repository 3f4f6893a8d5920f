// How strongly the nodes of a matrix are coupled, which is all that aggregation looks at.
#pragma once

#include "sparse/algebra/galerkin_product.hpp"

namespace krylite::KRYLITE_DEVICE {

struct Graph {
    DeviceCsr<float> edges;  ///< symmetric. Only positive weights bind, and those on the diagonal mean nothing
    Array<float> mass;       ///< the sum of a node's diagonal entries; 0 leaves it out

    [[nodiscard]] Index size() const { return edges.rows; }
};

/// Shares of the rows that need a coarse level, by a sample.
struct Anisotropy {
    double along_lines;  ///< whose two strongest couplings make up most of the diagonal
    double unaligned;    ///< that also have a large coupling of the diagonal's own sign

    // The worst region sets the rate of convergence, so far less than half is enough.
    [[nodiscard]] bool is_strong() const { return along_lines > 0.25; }
    [[nodiscard]] bool is_strong_and_unaligned() const { return unaligned > 0.15; }
};

template <class T>
Anisotropy anisotropy_of(const Device& device, const DeviceCsr<T>& matrix);

/// One node for each row. A row that smoothing alone solves, such as a boundary condition's, is left out.
/// Entries bind by their magnitude if `is_system`, and otherwise only if they oppose the diagonal's sign.
template <class T>
Graph graph_of(const Device& device, const DeviceCsr<T>& matrix, bool is_system, bool is_symmetric);

/// The edges above `threshold` times the geometric mean of their two nodes' strongest, and the whole diagonal.
Graph strong_part_of(const Device& device, const Graph& graph, float threshold);

/// One node for each group.
Graph galerkin_product(const Device& device, const Graph& graph, const Groups& groups);

/// One node for each `node_size` rows.
Graph node_graph_of(const Device& device, const Graph& rows, int node_size);

}  // namespace krylite::KRYLITE_DEVICE
