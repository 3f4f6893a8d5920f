#include "apps/run/partition.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/mpi/metis.hpp"
#include "sparse/node_size.hpp"

namespace krylite::app {
namespace {

/// The share of the non-zeros whose row and column have different owners.
double cut_share(const on_cpu::PatternView& a, const std::vector<int>& owner) {
    Offset cut = 0;
    for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.begin(row); k < a.end(row); ++k) cut += owner[row] != owner[a.column[k]] ? 1 : 0;
    }
    return double(cut) / double(std::max<Offset>(a.row_start[a.rows], 1));
}

Graph graph_of_nodes(const on_cpu::PatternView& a, Index node_size) {
    Graph graph(a.rows / node_size);
    for (Index row = 0; row < a.rows; ++row) {
        const Index node = row / node_size;
        for (Offset k = a.begin(row); k < a.end(row); ++k) {
            const Index other = a.column[k] / node_size;
            if (other == node || (!graph[other].empty() && graph[other].back() == node)) continue;
            graph[node].push_back(other);
            graph[other].push_back(node);
        }
    }
    for (std::vector<int>& neighbours : graph) {
        std::ranges::sort(neighbours);
        neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
    }
    return graph;
}

}  // namespace

void improve_partition(Distribution& distribution, const on_cpu::PatternView& a, Index node_size,
                       std::vector<std::string>& notes) {
    constexpr double small_cut = 0.02;
    constexpr Offset least_nodes_each = 32;
    std::vector<Offset>& first_row = distribution.first_row;
    const int parts = distribution.ranks->size;
    std::vector<int> owner;
    for (int r = 0; r < parts; ++r) owner.resize(first_row[r + 1], r);
    const double before = cut_share(a, owner);
    if (before < small_cut) return;
    if (node_size == 1) node_size = node_size_of(a.rows, a.columns, a.row_start, a.column);
    if (a.rows / node_size < least_nodes_each * parts) return;

    void* module = dlopen("libkrylite_metis.so", RTLD_NOW);
    void* entry = module != nullptr ? dlsym(module, "krylite_metis_partition") : nullptr;
    std::vector<int> owner_of_node(a.rows / node_size);
    if (entry == nullptr || !reinterpret_cast<decltype(&krylite_metis_partition)>(entry)(graph_of_nodes(a, node_size),
                                                                                         parts, owner_of_node.data())) {
        notes.push_back(fmt::format("{:.1f}% of the non-zeros couple two ranks, and METIS {}", 100 * before,
                                    entry == nullptr ? "is not there to do better" : "could not partition the matrix"));
        return;
    }
    for (Index row = 0; row < a.rows; ++row) owner[row] = owner_of_node[row / node_size];
    const double after = cut_share(a, owner);
    if (2 * after > before) return;

    std::ranges::fill(first_row, 0);
    for (const int r : owner) ++first_row[r + 1];
    std::partial_sum(first_row.begin(), first_row.end(), first_row.begin());
    std::vector<Offset> next = first_row;
    distribution.order.resize(a.rows);
    for (Index row = 0; row < a.rows; ++row) distribution.order[next[owner[row]]++] = row;
    notes.push_back(
        fmt::format("partitioned by METIS, so that {:.1f}% of the non-zeros couple two ranks, not {:.1f}%; messages "
                    "count rows in that order, and the solution is in yours",
                    100 * after, 100 * before));
}

}  // namespace krylite::app
