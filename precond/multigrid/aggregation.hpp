// Two ways to gather the nodes of a graph into aggregates. Each gives the same result whatever the order of the
// threads.
#pragma once

#include "precond/multigrid/strength.hpp"

namespace krylite::KRYLITE_DEVICE {

struct Aggregates {
    Array<Index> of_node;  ///< `no_group` for a node that is left out
    Index count = 0;
};

/// Numbers the aggregates by their leaders. A leader leads itself.
Aggregates aggregates_led_by(const Device& device, const Array<Index>& leaders);

/// The rows of each aggregate, in `parts` groups by their place in the node. Rows with no mass are left out.
Groups rows_of(const Device& device, const Aggregates& aggregates, const Array<float>& row_mass, int node_size,
               int parts);

/// Pairs, then pairs of pairs, and so on `passes` times, or until no more than `enough` are left. Compact and small,
/// as plain aggregation needs. A node takes no partner whose quality is below `threshold` times that of its best.
Aggregates match_pairs(const Device& device, Graph graph, float threshold, int passes, Index enough);

/// Roots three strong edges apart, each with the nodes around it. Wider, as smoothed aggregation needs.
Aggregates mis2_aggregates(const Device& device, const Graph& graph, const Graph& strong);

}  // namespace krylite::KRYLITE_DEVICE
