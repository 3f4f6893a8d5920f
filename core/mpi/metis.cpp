#include "core/mpi/metis.hpp"

#include <metis.h>

#include <algorithm>
#include <limits>
#include <utility>

bool krylite::krylite_metis_partition(const Graph& graph, int parts, int* owner) {
    std::vector<idx_t> start{0}, neighbour, part(graph.size());
    for (const std::vector<int>& of_node : graph) {
        neighbour.insert(neighbour.end(), of_node.begin(), of_node.end());
        if (std::cmp_greater(neighbour.size(), std::numeric_limits<idx_t>::max())) return false;
        start.push_back(idx_t(neighbour.size()));
    }
    auto nodes = idx_t(graph.size());
    idx_t constraints = 1, count = parts, cut = 0;
    const int status = METIS_PartGraphKway(&nodes, &constraints, start.data(), neighbour.data(), nullptr, nullptr,
                                           nullptr, &count, nullptr, nullptr, nullptr, &cut, part.data());
    std::ranges::copy(part, owner);
    return status == METIS_OK;
}
