#include "precond/multigrid/coarsening.hpp"

#include "core/algorithms.hpp"
#include "precond/multigrid/aggregation.hpp"
#include "precond/multigrid/tentative.hpp"
#include "sparse/multiply.hpp"
#include "sparse/transpose.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

Graph node_graph_of(Device& device, const Graph& rows, int node_size) {
    if (node_size == 1) return rows;
    const Array<Index> node = tabulate<Index>(device, rows.size(), [=] KRYLITE_FN(Index i) { return i / node_size; });
    return contract(device, rows, groups_of(device, node, rows.size() / node_size));
}

/// The rows of each aggregate, in `parts` groups by their place in the node. Rows with no mass are left out.
Groups rows_of(Device& device, const Aggregates& aggregates, const Array<float>& row_mass, int node_size, int parts) {
    if (node_size == 1) return groups_of(device, aggregates.of_node, aggregates.count);
    const Index* aggregate = aggregates.of_node.data();
    const float* mass = row_mass.data();
    const Array<Index> group = tabulate<Index>(device, row_mass.size(), [=] KRYLITE_FN(Offset i) {
        return mass[i] > 0 ? aggregate[i / node_size] * parts + Index(i % parts) : no_group;
    });
    return groups_of(device, group, aggregates.count * parts);
}

template <class T>
struct SumOverGroups : Operator<T> {
    Pattern groups;

    SumOverGroups(Device& owner, Pattern members) : Operator<T>(owner), groups(std::move(members)) {}

    void apply(Input<T> x, Vectors<T> y) override {
        const PatternView members = groups.pattern();
        for_each_entry(this->device, y.shape, [=] KRYLITE_FN(Entry i) {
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

    SpreadOverGroups(Device& owner, Array<Index> groups) : Operator<T>(owner), of_row(std::move(groups)) {}

    void apply(Input<T> x, Vectors<T> y) override { apply_and_add(T(1), x, T(0), {}, y); }
    void apply_and_add(T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) override {
        const Index* group = of_row.data();
        for_each_entry(this->device, y.shape, [=] KRYLITE_FN(Entry i) {
            const T kept = beta == T(0) ? T(0) : beta * w[i];
            y[i] = group[i.row] == no_group ? kept : kept + alpha * x[{group[i.row], i.column}];
        });
    }
};

template <class T>
struct Plain : Coarsening<T> {
    Device& device;
    Groups groups;
    std::optional<Pattern> coarse;

    Plain(Device& owner, Groups aggregated, int node_size) : device(owner), groups(std::move(aggregated)) {
        this->rows = groups.count();
        this->nodes.size = node_size;
        this->restriction = std::make_unique<SumOverGroups<T>>(device, groups.members);
        this->prolongation = std::make_unique<SpreadOverGroups<T>>(device, groups.of_row);
    }

    DeviceCsr<T> coarsen(const DeviceCsr<T>& a, double /*radius*/) override {
        DeviceCsr<T> result = contract(device, a, groups, coarse ? &*coarse : nullptr);
        coarse = static_cast<const Pattern&>(result);
        return result;
    }

    Border<T> coarsen_border(const Border<T>& border) override {
        Ranks& ranks = *device.ranks;
        const std::vector<Offset> first_row = first_rows_of(ranks, groups.count());
        std::vector<Offset> global;
        for (const Index group : device.download(groups.of_row.data(), groups.of_row.size()))
            global.push_back(group == no_group ? no_group : first_row[ranks.rank] + group);
        global = border.halo->fetch(ranks, global);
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
        return {halo, multiply(device, transpose(device, indicator_of<T>(device, groups)),
                               multiply(device, border.entries, indicator_of<T>(device, ghost_groups)))};
    }
};

/// I - weight D^-1 A on the pattern `kept`, where D holds the absolute row sums. Dropped entries join the diagonal,
/// which keeps the row sums.
template <class T>
DeviceCsr<T> jacobi_step(Device& device, const DeviceCsr<T>& matrix, const Pattern& kept, double weight) {
    const MatrixView<T> a = matrix.view();
    const PatternView s = kept.pattern();
    const DeviceCsr<T> step{kept, device.array<T>(kept.nonzeros())};
    T* value = step.value.data();
    device.for_each(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            T diagonal = 0;
            double size = 0;
            Offset to = s.begin(i);
            for (Offset k = a.begin(i); k < a.end(i); ++k) {
                for (; to < s.end(i) && s.column[to] < a.column[k]; ++to) value[to] = T(0);
                const bool stays = to < s.end(i) && s.column[to] == a.column[k] && a.column[k] != i;
                if (stays) value[to++] = a.value[k], size += magnitude(a.value[k]);
                if (!stays) diagonal += a.value[k];
            }
            for (; to < s.end(i); ++to) value[to] = T(0);
            const double own = magnitude(diagonal);
            const T pace =
                size > 0 && own > 0 ? Real<T>(-weight / (size + own)) * (conjugate(diagonal) / Real<T>(own)) : T(0);
            for (to = s.begin(i); to < s.end(i); ++to)
                value[to] = s.column[to] == i ? T(1) + pace * diagonal : pace * value[to];
        },
        2 * matrix.walk());
    return step;
}

template <class T>
struct Smoothed : Coarsening<T> {
    Device& device;
    DeviceCsr<T> tentative;
    Pattern smoothed_along;
    Pattern p, a_p, coarse;
    TransposedPattern r;

    explicit Smoothed(Device& owner) : device(owner) {}

    DeviceCsr<T> multiply_on(Pattern& known, const DeviceCsr<T>& left, const DeviceCsr<T>& right) {
        if (known.row_start.empty()) known = multiply_patterns(device, left, right);
        return multiply_values(device, left, right, known);
    }

    void renew(std::unique_ptr<Operator<T>>& transfer, const DeviceCsr<T>& values) {
        if (transfer && static_cast<StoredMatrix<T>&>(*transfer).update_values(values)) return;
        transfer.reset();
        transfer = store_for_cycle(device, values);
    }

    DeviceCsr<T> coarsen(const DeviceCsr<T>& a, double radius) override {
        DeviceCsr<T> right = multiply_on(p, jacobi_step(device, a, smoothed_along, 4 / (3 * radius)), tentative);
        renew(this->prolongation, right);
        if (r.row_start.empty()) r = transpose_pattern(device, p);
        const DeviceCsr<T> left = transpose_values(device, r, right.value.data(), true);
        renew(this->restriction, left);
        right = multiply_on(a_p, a, right);
        return multiply_on(coarse, left, right);
    }
};

}  // namespace

template <class T>
std::unique_ptr<Coarsening<T>> plain_coarsening(Device& device, const DeviceCsr<T>& a, const Nodes<T>& nodes,
                                                bool is_symmetric, Index enough) {
    Graph rows = graph_of(device, a, nodes.size > 1, is_symmetric);
    const Array<float> mass = rows.mass;
    Graph graph = node_graph_of(device, rows, nodes.size);
    rows = {};
    const Aggregates aggregates = match_pairs(device, std::move(graph), 3, enough / nodes.size);
    return std::make_unique<Plain<T>>(device, rows_of(device, aggregates, mass, nodes.size, nodes.size), nodes.size);
}

template <class T>
std::unique_ptr<Coarsening<T>> smoothed_coarsening(Device& device, const DeviceCsr<T>& a, const Nodes<T>& nodes,
                                                   bool is_symmetric) {
    const bool has_modes = bool(nodes.modes.view);
    const Graph rows = graph_of(device, a, nodes.size > 1, is_symmetric);
    const Graph graph = node_graph_of(device, rows, nodes.size);
    const Graph strong = strong_part_of(device, graph);
    const Groups groups =
        rows_of(device, gather_around_roots(device, graph, strong), rows.mass, nodes.size, has_modes ? 1 : nodes.size);

    auto step = std::make_unique<Smoothed<T>>(device);
    step->nodes.size = has_modes ? nodes.modes.view.shape.columns : nodes.size;
    step->tentative =
        has_modes ? fit_modes<T>(device, groups, nodes.modes.view, step->nodes.modes) : indicator_of<T>(device, groups);
    step->rows = step->tentative.columns;
    // Dropping weak entries keeps only a constant exactly.
    step->smoothed_along = nodes.size == 1 && !has_modes ? static_cast<const Pattern&>(strong.edges) : a;
    return step;
}

template <class T>
Stored<T> store_for_cycle(Device& device, const DeviceCsr<T>& a) {
    // A small product takes the time of its launch in any format.
    if (a.nonzeros() < (is_gpu ? 1'000'000 : 20'000))
        return store_csr(device, a, {.format = "csr", .lanes = is_gpu ? lanes_for(a.mean_length(), 4) : 1});
    StorageReport report;
    return store(device, a, Option::settle({}, {{std::string(storage_option::renumber.key), "none"}}), report);
}

#define INSTANTIATE(T)                                                                                                \
    template std::unique_ptr<Coarsening<T>> plain_coarsening(Device&, const DeviceCsr<T>&, const Nodes<T>&, bool,     \
                                                             Index);                                                  \
    template std::unique_ptr<Coarsening<T>> smoothed_coarsening(Device&, const DeviceCsr<T>&, const Nodes<T>&, bool); \
    template Stored<T> store_for_cycle(Device&, const DeviceCsr<T>&);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
