// Algebraic multigrid: its options, and the passage between the method's precision and the hierarchy's.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "precond/multigrid/hierarchy.hpp"
#include "sparse/bfloat16.hpp"
#include "sparse/working_copy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option sweeps_option{
    .key = "sweeps",
    .kind = Option::Kind::integer,
    .default_value = "auto",
    .words = "auto",
    .low = 1,
    .high = 8,
    .help = "Smoothing steps in amg before each coarse correction, and after it; auto is 2, or 1 of dilu"};
constexpr Option strength_option{
    .key = "strength_threshold",
    .kind = Option::Kind::real,
    .default_value = "auto",
    .words = "auto",
    .high = 1,
    .help =
        "In amg, nodes are joined only by couplings above this share of their strongest; "
        "auto is 0.25 for plain aggregation and 0.1 for smoothed, or 0.3 on an anisotropic level"};
constexpr Option coarse_size_option{
    .key = "coarse_size",
    .kind = Option::Kind::integer,
    .default_value = "auto",
    .words = "auto",
    .low = 1,
    .help = "amg stops coarsening at this many rows; auto is 300 on a GPU and 150 on the CPU"};
constexpr Option max_levels_option{.key = "max_levels",
                                   .kind = Option::Kind::integer,
                                   .default_value = "20",
                                   .low = 1,
                                   .high = 40,
                                   .help = "The most levels of amg, the finest included"};
constexpr Option cycle_option{.key = "cycle",
                              .default_value = "auto",
                              .words = "auto|v|w|k",
                              .help =
                                  "The cycle of amg; k needs fcg or fgmres, and auto takes it under those for plain "
                                  "aggregation, and otherwise v"};
constexpr Option smoother_option{
    .key = "smoother",
    .kind = Option::Kind::part,
    .default_value = "",
    .help = "The smoother of amg; its type is l1_jacobi by default, or dilu for coupled flow"};
constexpr Option lower_smoother_option{
    .key = "lower_smoother",
    .kind = Option::Kind::part,
    .default_value = "",
    .help = "The smoother of amg below the finest level; by default the same as there, or block_jacobi below dilu"};
constexpr Option coarse_option{
    .key = coarse_scope,
    .kind = Option::Kind::part,
    .default_value = "",
    .help = "The solver of amg's coarsest level; its type is dense_inverse by default, or lu if that level is large"};

/// Beyond this ratio of row sizes, rounding the strong couplings to single precision drowns the weak ones.
constexpr double widest_single_range = 1e5;

struct RowRange {
    double largest, inverse_of_smallest;
};

template <class T>
bool takes_single(const SetupContext<T>& given) {
    if (const auto named = own_precision_option.choice<OwnPrecision>(given.options))
        return named == OwnPrecision::in_single;
    if (given.demands.latitude == Latitude::none) return false;
    const MatrixView<T> a = given.matrix.a.view();
    const double* row_size = given.matrix.sizes.of_row.data();
    const auto own = given.device.template largest<RowRange>(a.rows, [=] KRYLITE_FN(Index i) {
        const double size = row_size[i];
        // A boundary condition's row is coupled to nothing, so only the range of single precision limits its size.
        const double slack = a.length(i) == 1 ? 1e-10 : 1;
        return RowRange{slack * size, size > 0 ? slack / size : 0};
    });
    const RowRange range = allreduce(given.device.ranks, own, Ranks::Merge::largest);
    return range.largest * range.inverse_of_smallest < widest_single_range;
}

/// T is the method's type, and W the hierarchy's.
template <class T, class W>
struct Multigrid : Preconditioner<T> {
    double scale;  ///< of the matrix, so that it fits in W
    Hierarchy<W> hierarchy;

    Multigrid(const SetupContext<T>& given, WorkingCopy<W> copy, const Nodes<W>& nodes,
              const HierarchySettings& settings)
        : scale(copy.scale), hierarchy(given, std::move(copy.matrix), nodes, settings, {.tables = given.data.tables}) {
        given.choose(cycle_option, cycle_option.word_for(hierarchy.settings.cycle));
        given.note(hierarchy.description());
    }

    static WorkingCopy<W> finest(const SetupContext<T>& given, [[maybe_unused]] const HierarchySettings& settings) {
        WorkingCopy<W> copy = working_copy<W>(given.device, given.matrix);
        if constexpr (std::is_same_v<T, double> && is_single<W>) {
            // The rounding pays only over the many cycles that a costly set-up is for, and only DIA gains by it.
            if (!settings.coarsening.is_cheap && copy.matrix.a.mean_length() < 10)
                round_to_bfloat16(given.device, copy.matrix.a);
        }
        return copy;
    }

    bool update_values(const SetupContext<T>& given) override {
        if (given.matrix.off_diagonal || hierarchy.settings.is_symmetric != given.matrix.is_hermitian()) return false;
        if (!std::is_same_v<T, W> && !takes_single(given)) return false;
        WorkingCopy<W> copy = finest(given, hierarchy.settings);
        scale = copy.scale;
        hierarchy.update_values(given, std::move(copy.matrix));
        hierarchy.reserve(given.device, hierarchy.b().shape.columns);
        given.note(hierarchy.description());
        return true;
    }
    void reserve(const Device& device, int columns) override { hierarchy.reserve(device, columns); }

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
        const Input<T> u = dots.u;
        const Input<T> v = dots.v ? dots.v : u;
        sum_entries(device, z.shape, dots.result, [=] KRYLITE_FN(Entry i) {
            const T z_i = factor * T(x[i]);
            const Dots<T> terms = Dots<T>::of(z_i, u[i], v[i]);
            z[i] = z_i;
            return terms;
        });
    }
};

/// Plain aggregation is the cheaper, but needs a K-cycle, and so a flexible method.
template <class T>
CoarseningType coarsening_for(const SetupContext<T>& given, bool has_modes) {
    const SystemMatrix<T>& matrix = given.matrix;
    const bool has_hub_rows = has_hubs(matrix.sizes.longest_row, matrix.a.mean_length());
    const bool suits_smoothed = matrix.is_hermitian() && given.demands.latitude != Latitude::any && !has_hub_rows;
    const auto if_cheap = matrix.off_diagonal || !matrix.is_hermitian() || has_hub_rows ? CoarseningType::plain
                                                                                        : CoarseningType::adaptive;
    const auto if_auto = has_modes || suits_smoothed ? CoarseningType::smoothed : if_cheap;
    const CoarseningType wanted = aggregation_option.choice<CoarseningType>(given.options).value_or(if_auto);
    if (!matrix.off_diagonal || kind_of(wanted).works_over_ranks) return wanted;
    given.note("on several ranks multigrid takes plain aggregation");
    return CoarseningType::plain;
}

SmootherPart lower_smoother_for(const Scope& options, PreconditionerType finest) {
    if (const auto named = type_option.choice<PreconditionerType>(options.child(lower_smoother_option.key)))
        return {lower_smoother_option.key, *named};
    // DILU takes a step for each colour, which on a smaller level costs far more than it gains.
    if (finest == PreconditionerType::dilu) return {lower_smoother_option.key, PreconditionerType::block_jacobi};
    return {smoother_option.key, finest};
}

template <class T>
HierarchySettings settings_for(const SetupContext<T>& given, bool has_modes) {
    const CoarseningType type = coarsening_for(given, has_modes);
    const CoarseningKind coarsening = kind_of(type);
    if (has_modes && !coarsening.keeps_modes)
        given.note(
            fmt::format("{} aggregation makes no use of the near-null space", aggregation_option.word_for(type)));
    const bool takes_k_cycle = coarsening.is_cheap && given.demands.latitude == Latitude::any;
    // Waves couple the unknowns of a node more strongly than its diagonal entries can answer, so no point smoother
    // works.
    const auto if_auto =
        given.matrix.is_coupled_flow(given.device) ? PreconditionerType::dilu : PreconditionerType::l1_jacobi;
    const auto smoother =
        type_option.choice<PreconditionerType>(given.options.child(smoother_option.key)).value_or(if_auto);
    const double threshold = strength_option.real(given.options, -1);
    const HierarchySettings settings{
        .coarsening = coarsening,
        .strength_threshold = threshold < 0 ? std::nullopt : std::optional(float(threshold)),
        .finest_smoother = {smoother_option.key, smoother},
        .lower_smoother = lower_smoother_for(given.options, smoother),
        .cycle = cycle_option.choice<Cycle>(given.options).value_or(takes_k_cycle ? Cycle::k : Cycle::v),
        .may_turn_to_k_cycle = cycle_option.is_auto(given.options) && !takes_k_cycle &&
                               given.demands.latitude == Latitude::any && given.matrix.looks_definite(),
        .sweeps = sweeps_option.integer(given.options, smoother == PreconditionerType::dilu ? 1 : 2),
        .coarse_size = coarse_size_option.integer(given.options, is_gpu ? 300 : 150),
        .max_levels = max_levels_option.integer(given.options),
        .is_symmetric = given.matrix.is_hermitian()};
    if (settings.cycle == Cycle::k) given.require_flexible("a K-cycle");
    given.choose(aggregation_option, aggregation_option.word_for(type));
    given.choose(sweeps_option, std::to_string(settings.sweeps));
    given.choose(coarse_size_option, std::to_string(settings.coarse_size));
    return settings;
}

template <class W, class T>
std::unique_ptr<Preconditioner<T>> make_multigrid_in(const SetupContext<T>& given) {
    const UserData<Wide<T>>& data = given.data;
    // One null vector is nearly always the constant, which needs no help.
    const bool takes_null_space = !data.near_null_space.view && data.null_space.view.shape.columns > 1;
    const Nodes<W> nodes{given.node_size(), takes_null_space ? data.null_space : data.near_null_space};
    const HierarchySettings settings = settings_for(given, bool(nodes.modes.view));
    given.choose(block_size_option, std::to_string(nodes.size));
    if (is_single<T> && own_precision_option.choice<OwnPrecision>(given.options) == OwnPrecision::in_double)
        given.note(given.options.key(own_precision_option.key) + " has no effect within single precision");
    given.choose(own_precision_option, is_single<W> ? "single" : "double");
    return std::make_unique<Multigrid<T, W>>(given, Multigrid<T, W>::finest(given, settings), nodes, settings);
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_multigrid(const SetupContext<T>& given) {
    return !is_single<T> && takes_single(given) ? make_multigrid_in<Narrow<T>>(given) : make_multigrid_in<T>(given);
}

void adjust_traits(const Scope& options, PreconditionerTraits& traits) {
    traits.varies = cycle_option.choice<Cycle>(options) == Cycle::k;
    traits.include(traits_of(options.child(smoother_option.key), PreconditionerType::l1_jacobi));
    traits.include(traits_of(options.child(lower_smoother_option.key), PreconditionerType::l1_jacobi));
    const PreconditionerTraits coarse = traits_of(options.child(coarse_scope), PreconditionerType::dense_inverse);
    traits.include(coarse);
    // The coarsest level holds the smoothest error of all.
    traits.reduces_smooth_error = coarse.is_direct || coarse.reduces_smooth_error;
}

}  // namespace

PreconditionerKind amg_preconditioner() {
    return {.options = {aggregation_option, strength_option, coarse_size_option, max_levels_option, cycle_option,
                        sweeps_option, own_precision_option, block_size_option, smoother_option, lower_smoother_option,
                        coarse_option},
            .make = [](const auto& given) { return make_multigrid(given); },
            .traits = {.pacing = Pacing::one_by_one},
            .adjust_traits = adjust_traits};
}

}  // namespace krylite::KRYLITE_DEVICE
