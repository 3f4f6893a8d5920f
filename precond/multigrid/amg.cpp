// Algebraic multigrid by aggregation: its options, and the passage between the method's precision and the hierarchy's.
#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "precond/multigrid/hierarchy.hpp"
#include "precond/preconditioner.hpp"
#include "sparse/analysis.hpp"
#include "sparse/bfloat16.hpp"
#include "sparse/working_copy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option aggregation_option{.key = "preconditioner.aggregation",
                                    .default_value = "auto",
                                    .words = "auto|plain|smoothed",
                                    .help =
                                        "In amg, plain sets up faster and smoothed solves faster; auto is smoothed for "
                                        "a near-null space, for many solves, and where plain is slow without symmetry"};
constexpr Option sweeps_option{.key = "preconditioner.sweeps",
                               .kind = Option::Kind::integer,
                               .default_value = "2",
                               .low = 1,
                               .high = 8,
                               .help = "Smoothing steps in amg before each coarse correction, and after it"};

/// Beyond this ratio of diagonal entries, rounding the strong couplings to single precision drowns the weak ones.
constexpr double widest_single_diagonal = 1e5;

struct DiagonalRange {
    double largest, inverse_of_smallest;
};

template <class T>
bool takes_single(const SetupContext<T>& given) {
    if (!own_precision_option.is(given.options, "auto")) return own_precision_option.is(given.options, "single");
    if (given.latitude == Latitude::none) return false;
    const MatrixView<T> a = given.a.view();
    const auto own = given.device.template largest<DiagonalRange>(a.rows, [=] KRYLITE_FN(Index i) {
        // A boundary condition's row is coupled to nothing, so only the range of single precision limits its size.
        const double size = magnitude(a.at(i, i)), slack = a.length(i) == 1 ? 1e-10 : 1;
        return DiagonalRange{slack * size, size > 0 ? slack / size : 0};
    });
    const DiagonalRange range = allreduce(given.device.ranks, own, Ranks::Merge::largest);
    return range.largest * range.inverse_of_smallest < widest_single_diagonal;
}

/// T is the method's type, and W the hierarchy's.
template <class T, class W>
struct Multigrid : Preconditioner<T> {
    double scale;  ///< of the matrix, so that it fits in W
    Hierarchy<W> hierarchy;

    Multigrid(const Device& device, WorkingCopy<W> copy, const Nodes<W>& nodes, HierarchyPlan plan)
        : scale(copy.scale), hierarchy(device, std::move(copy.a), std::move(copy.off_diagonal), nodes, plan) {}

    static WorkingCopy<W> finest(const SetupContext<T>& given, [[maybe_unused]] HierarchyPlan plan) {
        WorkingCopy<W> copy = working_copy<W>(given.device, given.a, given.off_diagonal, given.largest_entry);
        if constexpr (std::is_same_v<T, double> && is_single<W>) {
            // The rounding pays only over many cycles, and only DIA gains by it.
            if (plan.is_smoothed && copy.a.mean_length() < 10) round_to_bfloat16(given.device, copy.a);
        }
        return copy;
    }

    void report(const SetupContext<T>& given) const {
        given.notes.push_back(hierarchy.description());
        given.choices.emplace(aggregation_option.key, hierarchy.plan.is_smoothed ? "smoothed" : "plain");
        given.choices.emplace(own_precision_option.key, is_single<W> ? "single" : "double");
        given.choices.emplace(block_size_option.key, std::to_string(hierarchy.levels.front().node_size));
    }

    bool update_values(const SetupContext<T>& given) override {
        if (given.off_diagonal || hierarchy.plan.is_symmetric != given.is_symmetric()) return false;
        if (!std::is_same_v<T, W> && !takes_single(given)) return false;
        WorkingCopy<W> copy = finest(given, hierarchy.plan);
        scale = copy.scale;
        hierarchy.update_values(given.device, std::move(copy.a));
        report(given);
        return true;
    }
    void reserve(const Device& device, int columns) override { hierarchy.reserve(device, columns); }
    [[nodiscard]] bool varies() const override { return hierarchy.plan.may_vary; }

    Input<W> cycle_on(const Device& device, Input<T> r) {
        const Vectors<W> b = hierarchy.b();
        for_each_entry(device, b.shape, [=] KRYLITE_FN(Entry i) { b[i] = W(r[i]); });
        hierarchy.solve(device, 0);
        return hierarchy.x();
    }
    void apply(const Device& device, Input<T> r, Vectors<T> z) override {
        const Input<W> x = cycle_on(device, r);
        const auto factor = Real<T>(scale);
        for_each_entry(device, z.shape, [=] KRYLITE_FN(Entry i) { z[i] = factor * T(x[i]); });
    }
    void apply_and_dot(const Device& device, Input<T> r, Vectors<T> z, const DotRequest<T>& dots) override {
        const Input<W> x = cycle_on(device, r);
        const auto factor = Real<T>(scale);
        const Input<T> u = dots.u, v = dots.v ? dots.v : u;
        sum_entries(device, z.shape, dots.result, [=] KRYLITE_FN(Entry i) {
            const T u_i = u[i], v_i = v[i];
            return Dots<T>::of(z[i] = factor * T(x[i]), u_i, v_i);
        });
    }
};

template <class T>
Nodes<T> nodes_of(const SetupContext<T>& given) {
    const Modes<Wide<T>>& modes = given.modes;
    int size = block_size_option.integer(given.options, modes.node_size);
    if (size == 0) {
        const int own = block_size_of(given.device, given.a);
        size = int(allreduce(given.device.ranks, own, Ranks::Merge::largest));
        if (on_any(given.device.ranks, own != size && given.a.rows > 0)) size = 1;
    }
    if (given.a.rows % size != 0)
        throw bad_input("{} is {}, which does not divide the {} rows", block_size_option.key, size, given.a.rows);
    // One null vector is nearly always the constant, which needs no help.
    return {size, modes.near_null.view || modes.null.view.shape.columns < 2 ? modes.near_null : modes.null};
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_multigrid(const SetupContext<T>& given) {
    const Nodes<T> nodes = nodes_of(given);
    const bool is_symmetric = given.is_symmetric();
    // Plain aggregation needs Krylov steps on its coarse levels, and so a flexible method.
    const bool wants_smoothed =
        aggregation_option.is(given.options, "auto")
            ? nodes.modes.view || (is_symmetric && given.latitude != Latitude::any &&
                                   !has_hubs(longest_row_of(given.device, given.a), given.a.mean_length()))
            : aggregation_option.is(given.options, "smoothed");
    const bool is_smoothed = wants_smoothed && !given.off_diagonal;
    if (wants_smoothed && !is_smoothed) given.notes.emplace_back("on several ranks multigrid takes plain aggregation");
    if (!is_smoothed && nodes.modes.view)
        given.notes.emplace_back("plain aggregation makes no use of the near-null space");
    const HierarchyPlan plan{is_symmetric, is_smoothed, !is_smoothed && given.latitude == Latitude::any,
                             sweeps_option.integer(given.options)};
    const auto make = [&]<class W>(W) -> std::unique_ptr<Preconditioner<T>> {
        auto multigrid = std::make_unique<Multigrid<T, W>>(given.device, Multigrid<T, W>::finest(given, plan),
                                                           Nodes<W>{nodes.size, nodes.modes}, plan);
        multigrid->report(given);
        return multigrid;
    };
    return !is_single<T> && takes_single(given) ? make(Narrow<T>{}) : make(T{});
}

}  // namespace

PreconditionerKind amg_preconditioner() {
    return {.name = "amg",
            .options = {aggregation_option, sweeps_option, own_precision_option, block_size_option},
            .make = [](const auto& given) { return make_multigrid(given); },
            .pacing = Pacing::one_by_one,
            .reduces_smooth_error = true};
}

}  // namespace krylite::KRYLITE_DEVICE
