#include "precond/multigrid/coarsening.hpp"

#include "core/algorithms.hpp"
#include "precond/multigrid/aggregation.hpp"
#include "sparse/algebra/multiply.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct SumOverGroups : Operator<T> {
    Pattern groups;

    explicit SumOverGroups(Pattern members) : groups(std::move(members)) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const PatternView members = groups.pattern();
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) {
            constexpr int batch = is_gpu ? 8 : 1;  // loads that are in flight together
            T sum = 0;
            for (Offset first = members.begin(i.row), end = members.end(i.row); first < end; first += batch) {
                Index row[batch];
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b) row[b] = load(members.column + lesser(first + b, end - 1));
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b) sum += Real<T>(first + b < end) * load(x.column(i.column) + row[b]);
            }
            y[i] = sum;
        });
    }
};

template <class T>
struct SpreadOverGroups : Operator<T> {
    Array<Index> of_row;

    explicit SpreadOverGroups(Array<Index> groups) : of_row(std::move(groups)) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override { apply_and_add(device, T(1), x, T(0), {}, y); }
    void apply_and_add(const Device& device, T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) override {
        const Index* group = of_row.data();
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) {
            const T kept = beta == T(0) ? T(0) : beta * w[i];
            y[i] = group[i.row] == no_group ? kept : kept + alpha * x[{group[i.row], i.column}];
        });
    }
};

template <class T>
struct Plain : Coarsening<T> {
    Groups groups;
    std::optional<Pattern> coarse;

    Plain(Groups aggregated, int node_size) : groups(std::move(aggregated)) {
        this->rows = groups.count();
        this->nodes.size = node_size;
        this->transfer_by(groups);
    }

    DeviceCsr<T> coarsen(const Device& device, const DeviceCsr<T>& a, const Relaxation<T>& /*relaxation*/) override {
        DeviceCsr<T> result = galerkin_product(device, a, groups, coarse ? &*coarse : nullptr);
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

}  // namespace

template <class T>
void Coarsening<T>::transfer_by(const Groups& groups) {
    restriction = std::make_unique<SumOverGroups<T>>(groups.members);
    prolongation = std::make_unique<SpreadOverGroups<T>>(groups.of_row);
}

template <class T>
std::unique_ptr<Coarsening<T>> plain_coarsening(const Device& device, const DeviceCsr<T>& a, const Nodes<T>& nodes,
                                                bool is_symmetric, Index enough) {
    Graph rows = graph_of(device, a, nodes.size > 1, is_symmetric);
    const Array<float> mass = rows.mass;
    Graph graph = node_graph_of(device, rows, nodes.size);
    rows = {};
    const Aggregates aggregates = match_pairs(device, std::move(graph), 3, enough / nodes.size);
    return std::make_unique<Plain<T>>(rows_of(device, aggregates, mass, nodes.size, nodes.size), nodes.size);
}

#define INSTANTIATE(T)                                                                                            \
    template std::unique_ptr<Coarsening<T>> plain_coarsening(const Device&, const DeviceCsr<T>&, const Nodes<T>&, \
                                                             bool, Index);                                        \
    template void Coarsening<T>::transfer_by(const Groups&);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
