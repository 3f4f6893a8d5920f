// Plain, or unsmoothed, aggregation: P is constant on aggregates of about eight nodes, which three passes of pairwise
// matching make. Aggregates stay within their rank.
#include "precond/multigrid/aggregation.hpp"
#include "precond/multigrid/coarsening.hpp"
#include "sparse/algebra/multiply.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct Plain : Coarsening<T> {
    Groups groups;
    std::optional<Pattern> coarse;

    Plain(Groups aggregated, int node_size) : groups(std::move(aggregated)) {
        this->rows = groups.count();
        this->nodes.size = node_size;
        this->is_piecewise_constant = true;
        this->transfer_by(groups);
    }

    DeviceCsr<T> coarsen(const Device& device, const SystemMatrix<T>& matrix, double /*l1_radius*/) override {
        DeviceCsr<T> result = galerkin_product(device, matrix.a, groups, coarse ? &*coarse : nullptr);
        coarse = static_cast<const Pattern&>(result);
        return result;
    }

    OffDiagonalBlock<T> coarsen_off_diagonal(const Device& device, const OffDiagonalBlock<T>& off_diagonal) override {
        Ranks& ranks = *device.ranks;
        const std::vector<Offset> first_row = first_rows_of(ranks, groups.count());
        std::vector<Offset> global;
        for (const Index group : device.download(groups.of_row.data(), groups.of_row.size()))
            global.push_back(group == no_group ? no_group : first_row[ranks.rank] + group);
        global = off_diagonal.halo->fetch(ranks, global);
        std::vector<Offset> ghosts = global;
        std::erase(ghosts, no_group);
        const auto halo = make_halo(device, first_row, ghosts);

        std::vector<Index> of_ghost;
        of_ghost.reserve(global.size());
        for (const Offset group : global)
            of_ghost.push_back(group == no_group
                                   ? no_group
                                   : Index(std::ranges::lower_bound(halo->ghosts, group) - halo->ghosts.begin()));
        const Groups ghost_groups =
            groups_of(device, device.copy_of(of_ghost.data(), std::ssize(of_ghost)), Index(halo->ghosts.size()));
        return {halo, multiply(device, summation_of<T>(device, groups),
                               multiply(device, off_diagonal.entries, indicator_of<T>(device, ghost_groups)))};
    }
};

template <class T>
std::unique_ptr<Coarsening<T>> make_plain(const CoarseningContext<T>& given) {
    const Device& device = given.device;
    const int node_size = given.nodes.size;
    Graph graph = graph_of(device, given.a, node_size > 1, given.is_symmetric);
    const Array<float> row_mass = graph.mass;
    graph = node_graph_of(device, graph, node_size);
    const Aggregates aggregates =
        match_pairs(device, std::move(graph), given.strength_threshold.value_or(0.25F), 3, given.enough / node_size);
    return std::make_unique<Plain<T>>(rows_of(device, aggregates, row_mass, node_size, node_size), node_size);
}

}  // namespace

CoarseningKind plain_coarsening() {
    return {.make = [](const auto& given) { return make_plain(given); }, .is_cheap = true, .works_over_ranks = true};
}

}  // namespace krylite::KRYLITE_DEVICE
