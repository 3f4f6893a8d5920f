#include "precond/multigrid/hierarchy.hpp"

#include <fmt/core.h>

#include <numbers>

#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "sparse/distributed/distributed.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Index most_inverted = is_gpu ? 300 : 150;
/// A level of this many rows in all costs less to repeat on each rank than to exchange.
constexpr Offset most_replicated = 3000;
constexpr std::size_t most_levels = 20;

/// A coarse diagonal entry below this share of the entries that it was summed from is a floating region's zero.
template <class T>
constexpr double noise = 100 * epsilon<T>;

/// The inverse of each row's absolute sum, with the diagonal's sign. For a Hermitian definite A, its product with A
/// has no eigenvalue above 1. The unknowns of a system may differ in units, so there the sums weigh that out.
template <class T>
Array<T> inverse_l1_of(const Device& device, const DeviceCsr<T>& matrix, const MatrixView<T> off_diagonal,
                       const T* diagonal, const T* size, bool is_system) {
    const MatrixView<T> a = matrix.view();
    return tabulate<T>(
        device, a.rows,
        [=] KRYLITE_FN(Index i) {
            const double own = magnitude(diagonal[i]);
            if (size != nullptr && own <= noise<T> * magnitude(size[i])) return T(0);
            double sum = absolute_sum(off_diagonal, i);
            for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
                const double other = is_system ? magnitude(diagonal[a.column[k]]) : 0;
                sum += magnitude(a.value[k]) * (own > 0 && other > 0 ? std::sqrt(float(own / other)) : 1);
            }
            if (sum == 0) return T(0);
            return own > 0 ? conjugate(diagonal[i]) / Real<T>(own) / Real<T>(sum) : T(Real<T>(1 / sum));
        },
        matrix.walk());
}

/// By power iteration, with a margin.
template <class T>
double radius_of(const Device& device, Operator<T>& a, const Array<T>& diagonal) {
    constexpr int steps = 12;
    const auto rows = Index(diagonal.size());
    const Array<T> vector =
        tabulate<T>(device, rows, [=] KRYLITE_FN(Index i) { return T(Real<T>(int(scramble(i) % 2001) - 1000)); });
    const Array<T> product = device.array<T>(rows);
    const T* inverse_l1 = diagonal.data();
    T* x = vector.data();
    const T* y = product.data();
    for (int step = 1; step <= steps; ++step) {
        a.apply(device, as_vectors(x, rows), as_vectors(product.data(), rows));
        if (step < steps) device.for_each(rows, [=] KRYLITE_FN(Index i) { x[i] = inverse_l1[i] * y[i]; });
    }
    const double after = allreduce(
        device.ranks, device.sum(rows, [=] KRYLITE_FN(Index i) { return magnitude(inverse_l1[i]) * squared(y[i]); }));
    const double before = allreduce(device.ranks, device.sum(rows, [=] KRYLITE_FN(Index i) {
        return inverse_l1[i] == T(0) ? 0 : squared(x[i]) / magnitude(inverse_l1[i]);
    }));
    return after > 0 && before > 0 ? lesser(1.0, 1.1 * std::sqrt(after / before)) : 1;
}

/// The inverse roots of Chebyshev's polynomial on the upper part of the spectrum. A complex spectrum takes plain
/// damping.
std::vector<double> weights_for(const HierarchyPlan& plan, double radius) {
    const double low = (plan.is_smoothed ? 0.15 : 0.2) * radius;
    std::vector<double> weights(plan.sweeps, 1.7 / radius);
    for (int k = 0; k < plan.sweeps && plan.is_symmetric; ++k)
        weights[k] = 2 / (radius + low + (radius - low) * std::cos(std::numbers::pi * (k + 0.5) / plan.sweeps));
    return weights;
}

/// Gauss-Jordan elimination. A pivot that is only rounding pins its unknown to zero, which suits a singular matrix.
template <class T>
Stored<T> inverse_of(const Device& device, const DeviceCsr<T>& matrix, const T* inverse_l1) {
    using W = Wide<T>;
    const MatrixView<T> a = matrix.view();
    const Index n = a.rows;
    const double smallest_pivot = is_single<T> ? 3e-5 : 1e-12;
    Array<W> now = tabulate<W>(device, n * n, [=] KRYLITE_FN(Index e) { return W(a.at(e / n, e % n)); });
    Array<W> next = device.array<W>(n * n);
    for (Index k = 0; k < n; ++k, std::swap(now, next)) {
        const W* from = now.data();
        W* to = next.data();
        const int lanes = is_gpu ? n : 1;
        device.for_each(n * lanes, [=] KRYLITE_FN(Index thread) {
            const Index i = thread / lanes;
            const W pivot = from[k * n + k];
            const W inverse = magnitude(pivot) * magnitude(inverse_l1[k]) > smallest_pivot ? W(1) / pivot : W(0);
            const W factor = i == k ? inverse : -from[i * n + k] * inverse;
            for (Index j = thread % lanes; j < n; j += lanes)
                to[i * n + j] = (i == k ? W(0) : from[i * n + j]) + factor * from[k * n + j];
            if (k % lanes == thread % lanes) to[i * n + k] = factor;
        });
    }
    const W* value = now.data();
    return store_csr<T>(device,
                        {{n, n, tabulate<Offset>(device, n + 1, [=] KRYLITE_FN(Index i) { return i * n; }),
                          tabulate<Index>(device, n * n, [=] KRYLITE_FN(Index e) { return e % n; })},
                         tabulate<T>(device, n * n, [=] KRYLITE_FN(Index e) { return T(value[e]); })},
                        {.format = "csr", .lanes = is_gpu ? 32 : 1});
}

/// The last levels on several ranks: each rank gets the whole right-hand side, and cycles on a hierarchy of its own.
template <class T>
struct Replicated : Operator<T> {
    Offset first_row;
    std::optional<Hierarchy<T>> hierarchy;
    std::vector<T> own;

    Replicated(const Device& device, const DeviceCsr<T>& a, const OffDiagonalBlock<T>& off_diagonal, int node_size,
               HierarchyPlan plan)
        : first_row(off_diagonal.halo->first_row[device.ranks->rank]), own(a.rows) {
        const DeviceCsr<T> whole = replicate(device, a, off_diagonal);
        hierarchy.emplace(device.alone(), whole, OffDiagonalBlock<T>{}, Nodes<T>{node_size, {}}, plan);
    }

    void reserve(const Device& device, int columns) override { hierarchy->reserve(device.alone(), columns); }
    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const Vectors<T> b = hierarchy->b();
        for (int c = 0; c < x.shape.columns; ++c) {
            device.copy(own.data(), x.column(c), x.shape.rows);
            device.wait();
            std::vector<Wide<T>> all(b.shape.rows, Wide<T>(0));
            std::ranges::transform(own, all.begin() + first_row, [](T value) { return Wide<T>(value); });
            device.ranks->merge({reinterpret_cast<double*>(all.data()), all.size() * sizeof(Wide<T>) / 8});
            const std::vector<T> rounded(all.begin(), all.end());
            device.copy(b.column(c), rounded.data(), b.shape.rows);
        }
        hierarchy->solve(device.alone(), 0);
        for (int c = 0; c < x.shape.columns; ++c)
            device.copy(y.column(c), hierarchy->x().column(c) + first_row, y.shape.rows);
    }
};

/// The next level's `sizes`: what its diagonal entries are summed from.
template <class T>
Array<T> restricted(const Device& device, Coarsening<T>& below, const Array<T>& diagonal) {
    Array<T> sizes = device.array<T>(below.rows);
    below.restriction->apply(device, as_vectors(diagonal.data(), Index(diagonal.size())),
                             as_vectors(sizes.data(), below.rows));
    return sizes;
}

}  // namespace

template <class T>
Hierarchy<T>::Hierarchy(const Device& device, DeviceCsr<T> a, OffDiagonalBlock<T> off_diagonal, Nodes<T> nodes,
                        HierarchyPlan given)
    : plan(given) {
    for (Array<T> sizes;;) {
        Level<T>& level = levels.emplace_back();
        level.node_size = nodes.size;
        level.global_rows = off_diagonal ? off_diagonal.halo->global_rows() : a.rows;
        level.nonzeros = Offset(allreduce(device.ranks, double(a.nonzeros() + off_diagonal.entries.nonzeros())));
        if (level.global_rows > (off_diagonal ? most_replicated : most_inverted) && levels.size() < most_levels) {
            level.below = plan.is_smoothed
                              ? smoothed_coarsening(device, a, nodes, plan.is_symmetric)
                              : plain_coarsening(device, a, nodes, plan.is_symmetric, off_diagonal ? 0 : most_inverted);
            const double fewer = allreduce(device.ranks, level.below->rows);
            if (fewer == 0 || fewer > 0.75 * double(level.global_rows)) level.below.reset();
        }
        take_values(device, levels.size() - 1, a, off_diagonal, sizes);
        if (!level.below) break;
        a = level.below->coarsen(device, a, level.relaxation);
        if (off_diagonal) off_diagonal = level.below->coarsen_off_diagonal(device, off_diagonal);
        nodes = std::exchange(level.below->nodes, {});
    }
    // Two steps on a level double the visits to all below it, which on a GPU cost their launches however small they
    // are.
    const double most_visits = is_gpu ? lesser(8.0, 2 + double(levels[0].nonzeros) / 2e7) : 8;
    Offset visits = 1;
    for (std::size_t depth = 1; depth + (off_diagonal ? 0 : 1) < levels.size() && plan.may_vary; ++depth) {
        levels[depth].takes_krylov_steps =
            visits < most_visits && 3 * visits * levels[depth].nonzeros < levels[0].nonzeros;
        if (levels[depth].takes_krylov_steps) visits *= 2;
    }
    reserve(device, 1);
}

/// `sizes` comes from the level above, and goes on to the one below.
template <class T>
void Hierarchy<T>::take_values(const Device& device, std::size_t depth, const DeviceCsr<T>& a,
                               const OffDiagonalBlock<T>& off_diagonal, Array<T>& sizes) {
    Level<T>& level = levels[depth];
    level.rows = a.rows;
    level.a.reset();
    if (!level.stored || !level.stored->update_values(device, a)) {
        level.stored.reset();
        level.stored = store_for_part(device, a);
    }
    level.a = with_off_diagonal<T>(device, level.stored, off_diagonal);
    const Array<T> diagonal = diagonal_of(device, a);
    if (depth > 0) sizes = restricted(device, *levels[depth - 1].below, sizes);
    auto& [inverse_l1, radius] = level.relaxation;
    inverse_l1 = inverse_l1_of(device, a, off_diagonal.entries.view(), diagonal.data(),
                               depth > 0 ? sizes.data() : nullptr, level.node_size > 1 && !off_diagonal);
    sizes = diagonal;
    if (level.global_rows <= (off_diagonal ? most_replicated : most_inverted)) {
        if (off_diagonal)
            level.inverse = std::make_unique<Replicated<T>>(device, a, off_diagonal, level.node_size, plan);
        if (!off_diagonal) level.inverse = inverse_of(device, a, inverse_l1.data());
        return;
    }
    const bool is_bound_loose = plan.is_symmetric && (plan.is_smoothed || level.node_size > 1);
    radius = is_bound_loose ? radius_of(device, *level.a, inverse_l1) : 1;
    level.weights = weights_for(plan, radius);
    if (level.below && level.below->is_folded) level.weights.push_back(transfer_damping / radius);
}

template <class T>
void Hierarchy<T>::update_values(const Device& device, DeviceCsr<T> a) {
    Array<T> sizes;
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
        take_values(device, depth, a, {}, sizes);
        if (levels[depth].below) a = levels[depth].below->coarsen(device, a, levels[depth].relaxation);
    }
}

template <class T>
void Hierarchy<T>::reserve(const Device& device, int columns) {
    for (Level<T>& level : levels) {
        level.a->reserve(device, columns);
        if (level.inverse) level.inverse->reserve(device, columns);
        if (level.below) {
            level.below->restriction->reserve(device, columns);
            level.below->prolongation->reserve(device, columns);
        }
        if (level.b.view && level.b.view.shape.columns == columns) continue;
        for (Block<T>* vector : {&level.b, &level.x, &level.spare}) *vector = device.block<T>({level.rows, columns});
        if (!level.takes_krylov_steps) continue;
        for (Block<T>* vector : {&level.first_x, &level.first_product})
            *vector = device.block<T>({level.rows, columns});
        const std::vector<TwoSteps<T>> blank(columns, {{}, {}, plan.is_symmetric});
        level.steps = device.copy_of(blank.data(), columns);
    }
}

template <class T>
std::string Hierarchy<T>::description() const {
    std::string rows;
    double nonzeros = 0;
    for (const Level<T>& level : levels) {
        rows += fmt::format("{}{}", rows.empty() ? "" : ", ", level.global_rows);
        nonzeros += double(level.nonzeros);
    }
    return fmt::format("multigrid has levels of {} rows, and an operator complexity of {:.2f}", rows,
                       nonzeros / greater(1.0, double(levels.front().nonzeros)));
}

#define INSTANTIATE(T)                                                                                           \
    template Hierarchy<T>::Hierarchy(const Device&, DeviceCsr<T>, OffDiagonalBlock<T>, Nodes<T>, HierarchyPlan); \
    template void Hierarchy<T>::update_values(const Device&, DeviceCsr<T>);                                      \
    template void Hierarchy<T>::reserve(const Device&, int);                                                     \
    template std::string Hierarchy<T>::description() const;
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
