#include "problems/mesh/mesh_cleaning.hpp"

#include <algorithm>
#include <numeric>

namespace krylite::problems {
namespace {

constexpr Index dropped = -1;

/// Element i stays if stand_in[i] is i. Otherwise that names an earlier element, or is `dropped`.
void replace_elements(Mesh& mesh, int d, std::vector<Index> stand_in) {
    std::vector<Index> kept;
    for (Index i = 0; i < mesh.count(d); ++i) {
        if (stand_in[i] == i) {
            stand_in[i] = static_cast<Index>(kept.size() / (d + 1));
            for (const Index node : mesh.element(d, i)) kept.push_back(node);
        } else if (stand_in[i] != dropped) {
            stand_in[i] = stand_in[stand_in[i]];
        }
    }
    mesh.elements[d] = std::move(kept);
    for (Group& group : mesh.groups) {
        if (group.dimensions != d) continue;
        for (Index& member : group.members) member = stand_in[member];
        group.detached += static_cast<Index>(std::erase(group.members, dropped));
        std::ranges::sort(group.members);
        group.members.erase(std::unique(group.members.begin(), group.members.end()), group.members.end());
    }
}

}  // namespace

void merge_repeated_elements(Mesh& mesh) {
    for (int d = 0; d <= mesh.dimensions; ++d) {
        std::vector<std::pair<ElementKey, Index>> keys(mesh.count(d));
        for (Index i = 0; i < mesh.count(d); ++i) keys[i] = {key_of(mesh.element(d, i)), i};
        std::ranges::sort(keys);
        std::vector<Index> first(keys.size());
        for (std::size_t k = 0; k < keys.size(); ++k) {
            const bool repeats = k > 0 && keys[k].first == keys[k - 1].first;
            first[keys[k].second] = repeats ? first[keys[k - 1].second] : keys[k].second;
        }
        replace_elements(mesh, d, std::move(first));
    }
}

void drop_detached(Mesh& mesh) {
    const NodeLists cells_at = cells_at_nodes(mesh);
    Offset lost_elements = 0;
    for (int d = 0; d < mesh.dimensions; ++d) {
        std::vector<Index> stand_in(mesh.count(d));
        for (Index i = 0; i < mesh.count(d); ++i)
            stand_in[i] = cells_holding(mesh, cells_at, mesh.element(d, i)).empty() ? dropped : i;
        lost_elements += std::ranges::count(stand_in, dropped);
        replace_elements(mesh, d, std::move(stand_in));
    }
    std::vector<Index> number(mesh.points.size());
    Index used = 0;
    for (Index node = 0; node < mesh.nodes(); ++node) {
        if (cells_at[node].empty()) continue;
        mesh.points[used] = mesh.points[node];
        number[node] = used++;
    }
    if (used < mesh.nodes() || lost_elements > 0) {
        mesh.notes.push_back(fmt::format("left out of the mesh, as no part of a cell: nodes {}, elements {}",
                                         mesh.nodes() - used, lost_elements));
    }
    mesh.points.resize(used);
    for (std::vector<Index>& nodes : mesh.elements) {
        for (Index& node : nodes) node = number[node];
    }
}

}  // namespace krylite::problems
