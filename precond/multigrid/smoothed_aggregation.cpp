// Smoothed aggregation: P = (I - w D A) T and R = T^H (I - w A D), for the tentative T and l1-Jacobi's diagonal D.
// R is P^H only if A is Hermitian; otherwise it follows the wind, as it should.
#include "precond/multigrid/aggregation.hpp"
#include "precond/multigrid/coarsening.hpp"
#include "precond/multigrid/tentative.hpp"
#include "precond/multigrid/triple_product.hpp"
#include "sparse/algebra/row_sort.hpp"
#include "sparse/block_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct Filtered {
    DeviceCsr<T> a;
    Array<T> inverse_l1;
};

/// Which entries of `pattern` are in `part` too.
Array<bool> marks_of(const Device& device, const Pattern& pattern, const Pattern& part) {
    const PatternView a = pattern.pattern(), s = part.pattern();
    Array<bool> marks = device.array<bool>(pattern.nonzeros());
    bool* mark = marks.data();
    const int lanes = is_gpu ? lanes_for(pattern.mean_length(), 2) : 1;
    device.for_each(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        for (Offset k = a.begin(i) + thread % lanes; k < a.end(i); k += lanes) mark[k] = s.find(i, a.column[k]) >= 0;
    });
    return marks;
}

/// The entries of A that stay. The others join the diagonal, which keeps the row sums.
template <class T>
Filtered<T> filtered(const Device& device, const DeviceCsr<T>& matrix, const bool* stays) {
    const MatrixView<T> a = matrix.view();
    const Starts rows = starts_of(device, a.rows, [=] KRYLITE_FN(Index i) {
        Index length = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) length += stays[k] ? 1 : 0;
        return length;
    });
    const DeviceCsr<T> kept{{a.rows, a.columns, rows.start, device.array<Index>(rows.total)},
                            device.array<T>(rows.total)};
    const Offset* start = rows.start.data();
    Index* column = kept.column.data();
    T* value = kept.value.data();
    const auto filter_row = [=] KRYLITE_FN(Index i) {
        T diagonal = 0;
        double size = 0;
        Offset middle = -1;
        for (Offset k = a.begin(i), end = a.end(i), to = start[i]; k < end; ++k) {
            const bool is_beside = stays[k] && a.column[k] != i;
            size += is_beside ? magnitude(a.value[k]) : 0;
            diagonal += is_beside ? T(0) : a.value[k];
            if (a.column[k] == i) middle = to;
            if (!stays[k]) continue;
            column[to] = a.column[k];
            value[to] = a.value[k];
            ++to;
        }
        if (middle < 0) return T(0);
        value[middle] = diagonal;
        const double own = magnitude(diagonal);
        return size > 0 && own > 0 ? conjugate(diagonal) / Real<T>(own) / Real<T>(size + own) : T(0);
    };
    return {kept, tabulate<T>(device, a.rows, filter_row, 2 * matrix.walk())};
}

template <class T>
void renew(const Device& device, std::unique_ptr<Operator<T>>& transfer, const DeviceCsr<T>& values) {
    if (transfer && static_cast<StoredMatrix<T>&>(*transfer).update_values(device, values)) return;
    transfer.reset();
    transfer = store_for_part(device, values);
}

enum class Transfer { prolongation, restriction };

/// P from T, or R from T^H.
template <class T>
DeviceCsr<T> smoothed(const Device& device, Transfer which, const DeviceCsr<T>& tentative, const Filtered<T>& along,
                      Real<T> weight) {
    const bool is_p = which == Transfer::prolongation;
    const DeviceCsr<T> result = is_p ? multiply(device, along.a, tentative) : multiply(device, tentative, along.a);
    const MatrixView<T> t = tentative.view();
    const PatternView p = result.pattern();
    T* value = result.value.data();
    const T* inverse_l1 = along.inverse_l1.data();
    const int lanes = is_gpu ? lanes_for(result.mean_length(), 2) : 1;
    device.for_each(Offset{p.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        for (Offset k = p.begin(i) + thread % lanes, end = p.end(i); k < end; k += lanes)
            value[k] = t.at(i, p.column[k]) - weight * (inverse_l1[is_p ? i : p.column[k]] * value[k]);
    });
    return result;
}

template <class T>
struct Smoothed : Coarsening<T> {
    Groups groups;
    Array<bool> strong;  ///< the entries of A to smooth along, if not all
    TripleProduct galerkin;

    explicit Smoothed(Groups aggregated) : groups(std::move(aggregated)) {}

    DeviceCsr<T> coarsen(const Device& device, const SystemMatrix<T>& matrix, double l1_radius) override {
        const DeviceCsr<T>& a = matrix.a;
        const auto weight = Real<T>(transfer_damping / l1_radius);
        Filtered<T> along = strong.empty() ? Filtered<T>{a, matrix.inverse_l1} : filtered(device, a, strong.data());
        DeviceCsr<T> p = smoothed(device, Transfer::prolongation, indicator_of<T>(device, groups), along, weight);
        const DeviceCsr<T> r = smoothed(device, Transfer::restriction, summation_of<T>(device, groups), along, weight);
        along = {};
        DeviceCsr<T> result = galerkin(device, r, a, p);
        if (this->is_folded) return result;
        renew(device, this->prolongation, std::exchange(p, {}));
        renew(device, this->restriction, r);
        return result;
    }
};

/// The same by blocks, for P from T or R from T^H.
template <class T>
BlockCsr<T> smoothed(const Device& device, Transfer which, const BlockCsr<T>& tentative, const BlockCsr<T>& a,
                     const T* inverse_l1, Real<T> weight, Pattern& pattern) {
    const bool is_p = which == Transfer::prolongation;
    const BlockCsr<T>& left = is_p ? a : tentative;
    const BlockCsr<T>& right = is_p ? tentative : a;
    if (pattern.row_start.empty()) pattern = multiply_patterns(device, left, right);
    BlockCsr<T> result = multiply_blocks(device, left, right, pattern);
    const BlockView<T> t = tentative.view();
    const BlockView<T> p = result.view();
    const int lanes = is_gpu ? p.height * p.width : 1;
    device.for_each(Offset{p.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        for (Offset k = p.begin(i), end = p.end(i); k < end; ++k) {
            const Offset own = t.find(i, p.column[k]);
            for (auto e = int(thread % lanes); e < p.height * p.width; e += lanes) {
                const int r = e % p.height;
                const int c = e / p.height;
                const T d = inverse_l1[is_p ? i * p.height + r : p.column[k] * p.width + c];
                p.at(k, r, c) = (own < 0 ? T(0) : t.at(own, r, c)) - weight * (d * p.at(k, r, c));
            }
        }
    });
    return result;
}

/// For nodes of several unknowns, or several modes. All its patterns are those of the nodes.
template <class T>
struct SmoothedByBlocks : Coarsening<T> {
    BlockCsr<T> tentative;
    Pattern of_a, of_p, of_r, of_a_p, of_coarse;
    bool is_symmetric = false;

    DeviceCsr<T> coarsen(const Device& device, const SystemMatrix<T>& matrix, double l1_radius) override {
        const auto weight = Real<T>(transfer_damping / l1_radius);
        const T* d = matrix.inverse_l1.data();
        BlockCsr<T> a = blocks_of(device, matrix.a, of_a);
        BlockCsr<T> p = smoothed(device, Transfer::prolongation, tentative, a, d, weight, of_p);
        const BlockCsr<T> r =
            is_symmetric ? adjoint_of(device, p)
                         : smoothed(device, Transfer::restriction, adjoint_of(device, tentative), a, d, weight, of_r);
        if (of_coarse.row_start.empty()) {
            of_a_p = multiply_patterns(device, a, p);
            of_coarse = multiply_patterns(device, r, of_a_p);
        }
        const BlockCsr<T> coarse =
            multiply_blocks(device, r, multiply_blocks(device, std::exchange(a, {}), p, of_a_p), of_coarse);
        renew(device, this->prolongation, entries_of(device, std::exchange(p, {})));
        renew(device, this->restriction, entries_of(device, r));
        return entries_of(device, coarse);
    }
};

template <class T>
bool is_anisotropic(const CoarseningContext<T>& given) {
    if (given.above != nullptr && given.above->is_anisotropic) return true;
    return given.is_symmetric && given.nodes.size == 1 && anisotropy_of(given.device, given.a).is_strong();
}

template <class T>
std::unique_ptr<Coarsening<T>> make_smoothed(const CoarseningContext<T>& given) {
    const Device& device = given.device;
    const DeviceCsr<T>& a = given.a;
    const Nodes<T>& nodes = given.nodes;
    const bool has_modes = bool(nodes.modes.view);
    const Graph rows = graph_of(device, a, nodes.size > 1, given.is_symmetric);
    const Graph graph = node_graph_of(device, rows, nodes.size);
    // A low threshold keeps the levels small. But on stretched quadrilaterals and hexahedra, couplings across the weak
    // direction are a quarter of the strongest, and aggregates must not follow them.
    const bool has_weak_direction = is_anisotropic(given);
    const Graph strong =
        strong_part_of(device, graph, given.strength_threshold.value_or(has_weak_direction ? 0.3F : 0.1F));
    const Groups groups =
        rows_of(device, mis2_aggregates(device, graph, strong), rows.mass, nodes.size, has_modes ? 1 : nodes.size);
    if (has_modes || nodes.size > 1) {
        auto step = std::make_unique<SmoothedByBlocks<T>>();
        const DeviceCsr<T> t = has_modes ? fit_modes<T>(device, groups, nodes.modes.view, step->nodes.modes)
                                         : indicator_of<T>(device, groups);
        step->rows = t.columns;
        step->nodes.size = has_modes ? nodes.modes.view.shape.columns : nodes.size;
        step->tentative = blocks_of(device, t, block_pattern_of(device, t, nodes.size, step->nodes.size));
        step->of_a = graph.edges;
        step->is_symmetric = given.is_symmetric;
        return step;
    }
    auto step = std::make_unique<Smoothed<T>>(groups);
    step->rows = groups.count();
    step->is_anisotropic = has_weak_direction;
    step->galerkin.is_thin = a.mean_length() < 20 && longest_row_of(device, a) <= 64;
    // On a short stencil a sweep costs what P does, and takes no memory.
    const bool is_all_strong = double(strong.edges.nonzeros()) > 0.8 * double(a.nonzeros());
    step->is_folded = given.may_fold && step->galerkin.is_thin && a.mean_length() < 10 && is_all_strong;
    if (step->is_folded) {
        step->transfer_by(groups);
    } else {
        // Dropping weak entries keeps only a constant exactly, which is why systems are not filtered.
        step->strong = marks_of(device, a, strong.edges);
    }
    return step;
}

}  // namespace

CoarseningKind smoothed_coarsening() {
    return {.make = [](const auto& given) { return make_smoothed(given); }, .keeps_modes = true};
}

}  // namespace krylite::KRYLITE_DEVICE
