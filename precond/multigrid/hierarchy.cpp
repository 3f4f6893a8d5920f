// The set-up of multigrid. From the finest level down, each gets
//
//     a coarsening (strength, aggregates, transfers),  a smoother,  and the Galerkin product R A P as the next matrix,
//
// until one is small enough for the coarse solver. New values repeat all but the first of these.
#include "precond/multigrid/hierarchy.hpp"

#include <fmt/core.h>

#include "precond/multigrid/replicated.hpp"
#include "precond/multigrid/spectral_radius.hpp"
#include "precond/relaxation/diagonal.hpp"
#include "sparse/algebra/add.hpp"
#include "sparse/distributed/distributed.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A level of this many rows in all costs less to repeat on each rank than to exchange.
constexpr Offset most_replicated = 3000;
/// Beyond this, sparse factors are cheaper to make than an inverse.
constexpr Index most_inverted = 600;
/// A level that keeps more than this share of the rows is not worth having.
constexpr double largest_coarse_share = 0.75;

/// Beyond this condition number of the coarse levels, a K-cycle saves more steps than it costs.
constexpr double largest_v_cycle_condition = 4;

template <class T>
struct CycleFrom : Operator<T> {
    Hierarchy<T>& hierarchy;
    std::size_t depth;

    CycleFrom(Hierarchy<T>& whole, std::size_t level) : hierarchy(whole), depth(level) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        device.copy(hierarchy.levels[depth].b.view, x);
        hierarchy.cycle(device, depth, y);
    }
};

template <class T>
double l1_radius_of(const Device& device, const SystemMatrix<T>& matrix) {
    DiagonalScaling<T> l1_jacobi(matrix.inverse_l1);
    // The estimate comes from below, so one that is this close to the bound of 1 stands for the bound.
    constexpr double near_bound = 0.95;
    const double estimate = range_by_lanczos(device, *matrix.product, l1_jacobi, matrix.inverse_l1, near_bound).largest;
    return estimate > near_bound ? 1 : estimate;
}

template <class T>
SystemMatrix<T> coarse_matrix(const Device& device, const Level<T>& level, const SystemMatrix<T>& matrix) {
    DeviceCsr<T> a = level.below->coarsen(device, matrix, level.l1_radius);
    if (!matrix.off_diagonal) return derived_from(device, matrix, std::move(a));
    return derived_from(device, matrix, std::move(a), level.below->coarsen_off_diagonal(device, matrix.off_diagonal));
}

template <class T>
Array<T> restricted(const Device& device, Coarsening<T>& coarsening, const Array<T>& fine) {
    Array<T> coarse = device.array<T>(coarsening.rows);
    coarsening.restriction->apply(device, as_vectors(fine.data(), Index(fine.size())),
                                  as_vectors(coarse.data(), coarsening.rows));
    return coarse;
}

/// A coarse row is empty if its mode depends on the others, and only rounding if it stands for a floating region.
/// l1-Jacobi leaves such rows alone, but other parts would divide by them, so they get a large diagonal entry.
template <class T>
SystemMatrix<T> with_idle_rows_pinned(const Device& device, SystemMatrix<T> matrix) {
    const Index rows = matrix.a.rows;
    const T* inverse_l1 = matrix.inverse_l1.data();
    const auto large =
        Real<T>(matrix.sizes.largest > 0 ? matrix.sizes.largest * (matrix.sizes.diagonal_sign < 0 ? -1 : 1) : 1);
    const Array<T> pins =
        tabulate<T>(device, rows, [=] KRYLITE_FN(Index i) { return inverse_l1[i] == T(0) ? T(large) : T(0); });
    const DeviceCsr<T> diagonal{{rows, rows, counting(device, Offset{rows} + 1), counting(device, rows)}, pins};
    matrix.a = add(device, T(1), matrix.a, T(1), diagonal);
    matrix.sizes = row_sizes_of(device, matrix.a);
    return matrix;
}

}  // namespace

template <class T>
Hierarchy<T>::Hierarchy(const Surroundings& around, SystemMatrix<T> finest, Nodes<T> nodes,
                        const HierarchySettings& given, UserData<Wide<T>> data)
    : settings(given), data_(std::move(data)) {
    SystemMatrix<T> matrix = std::move(finest);
    Array<T> diagonal_above;
    while (true) {
        choose_step_down(around, matrix, nodes);
        take_values(around, levels.size() - 1, matrix, diagonal_above);
        const Level<T>& level = levels.back();
        if (!level.below) break;
        matrix = coarse_matrix(around.device, level, matrix);
        nodes = std::exchange(level.below->nodes, {});
    }
    choose_levels_to_visit_twice();
    reserve(around.device, 1);
    if (!settings.may_turn_to_k_cycle || levels.size() < 3 || solves_second_level_well(around.device)) return;
    settings.cycle = Cycle::k;
    choose_levels_to_visit_twice();
    reserve(around.device, 1);
}

template <class T>
void Hierarchy<T>::update_values(const Surroundings& around, SystemMatrix<T> finest) {
    SystemMatrix<T> matrix = std::move(finest);
    Array<T> diagonal_above;
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
        take_values(around, depth, matrix, diagonal_above);
        if (levels[depth].below) matrix = coarse_matrix(around.device, levels[depth], matrix);
    }
}

/// Adds a level, and decides whether another lies below it.
template <class T>
void Hierarchy<T>::choose_step_down(const Surroundings& around, const SystemMatrix<T>& matrix, const Nodes<T>& nodes) {
    Level<T>& level = levels.emplace_back();
    level.rows = matrix.a.rows;
    level.global_rows = matrix.global_rows();
    level.global_nonzeros = matrix.global_nonzeros;
    level.node_size = nodes.size;
    const bool is_distributed = bool(matrix.off_diagonal);
    const Offset small_enough =
        is_distributed ? greater<Offset>(most_replicated, settings.coarse_size) : settings.coarse_size;
    level.is_solved = level.global_rows <= small_enough || std::ssize(levels) >= settings.max_levels;
    if (level.is_solved) return;

    level.below = settings.coarsening.make.template for_scalar<T>()(
        {.device = around.device,
         .a = matrix.a,
         .nodes = nodes,
         .is_symmetric = settings.is_symmetric,
         .strength_threshold = settings.strength_threshold,
         .above = levels.size() > 1 ? levels.rbegin()[1].below.get() : nullptr,
         .enough = is_distributed ? 0 : settings.coarse_size,
         .may_fold = settings.smoother_at(levels.size() - 1).type == PreconditionerType::l1_jacobi});
    const double coarse_rows = allreduce(around.device.ranks, level.below->rows);
    if (coarse_rows > 0 && coarse_rows <= largest_coarse_share * double(level.global_rows)) return;
    // Rows that do not aggregate are dominant, so the smoother is enough for them, unless the user names a solver that
    // can take so many.
    level.below.reset();
    const auto coarse_solver = type_option.choice<PreconditionerType>(around.options.child(coarse_scope));
    level.is_solved = coarse_solver && coarse_solver != PreconditionerType::dense_inverse;
}

/// `diagonal_above` comes from the level above, and goes on to the one below.
template <class T>
void Hierarchy<T>::take_values(const Surroundings& around, std::size_t depth, SystemMatrix<T>& matrix,
                               Array<T>& diagonal_above) {
    const Device& device = around.device;
    Level<T>& level = levels[depth];
    level.a.reset();
    if (!level.stored || !level.stored->update_values(device, matrix.a)) {
        level.stored.reset();
        level.stored = store_for_part(device, matrix.a);
    }
    level.a = with_off_diagonal<T>(device, level.stored, matrix.off_diagonal);
    matrix.product = level.a;
    matrix.known_node_size = level.node_size;

    const Array<T> diagonal = diagonal_of(device, matrix.a);
    const Array<T> summed_from = depth > 0 ? restricted(device, *levels[depth - 1].below, diagonal_above) : Array<T>{};
    diagonal_above = diagonal;
    matrix.inverse_l1 = inverse_l1_of(device, matrix, diagonal, summed_from);
    level.inverse_l1 = matrix.inverse_l1;
    if (level.is_solved) return set_up_coarse_solver(around, depth, matrix);

    const bool is_plain = level.below ? level.below->is_piecewise_constant : settings.coarsening.is_cheap;
    // The bound of 1 is nearly reached on a scalar stencil, but is loose on wider rows.
    const bool is_bound_loose = settings.is_symmetric && (!is_plain || level.node_size > 1);
    level.l1_radius = is_bound_loose ? l1_radius_of(device, matrix) : 1;

    // The report tells of each smoother once, on the first level that has it.
    const SmootherPart smoother = settings.smoother_at(depth);
    const bool is_first = depth == 0 || smoother.scope != settings.smoother_at(depth - 1).scope;
    SetupLog unheard{.notes = {}, .choices = {}, .parts = {}, .checkpoint = around.log.checkpoint};
    const Surroundings of_smoother{device, around.options.child(smoother.scope), around.demands,
                                   is_first ? around.log : unheard};
    const bool needs_pins = depth > 0 && smoother.type != PreconditionerType::l1_jacobi;
    level.smoother.take_values({of_smoother, needs_pins ? with_idle_rows_pinned(device, matrix) : matrix,
                                depth == 0 ? data_ : UserData<Wide<T>>{}},
                               {.type = smoother.type,
                                .sweeps = settings.sweeps,
                                .lowest_share = is_plain ? 0.2 : 0.15,
                                .l1_radius = level.l1_radius});
    // What the levels choose differently stays `auto`, or the resolved options would bind them all to the first.
    for (const auto& [key, choice] : unheard.choices) {
        const auto first = around.log.choices.find(key);
        if (first != around.log.choices.end() && first->second != choice) around.log.choices.erase(first);
    }
    if (level.below && level.below->is_folded) level.smoother.weights.push_back(transfer_damping / level.l1_radius);
}

template <class T>
void Hierarchy<T>::set_up_coarse_solver(const Surroundings& around, std::size_t depth, const SystemMatrix<T>& matrix) {
    Level<T>& level = levels[depth];
    if (matrix.off_diagonal) {
        HierarchySettings rest = settings;
        rest.max_levels -= int(depth);
        rest.finest_smoother = settings.smoother_at(depth);
        level.coarse_solver = std::make_unique<Replicated<T>>(around, matrix, rest);
        return;
    }
    const auto if_auto = level.rows <= most_inverted ? PreconditionerType::dense_inverse : PreconditionerType::lu;
    const Surroundings of_solver = around.child(coarse_scope);
    const bool needs_pins = depth > 0 && type_option.choice<PreconditionerType>(of_solver.options).value_or(if_auto) !=
                                             PreconditionerType::dense_inverse;
    set_up<T>(level.coarse_solver,
              {of_solver, needs_pins ? with_idle_rows_pinned(around.device, matrix) : matrix,
               depth == 0 ? data_ : UserData<Wide<T>>{}},
              if_auto);
}

/// Whether a V-cycle from the second level down leaves so little of any error that a second one would not pay.
template <class T>
bool Hierarchy<T>::solves_second_level_well(const Device& device) {
    CycleFrom<T> v_cycle(*this, 1);
    const EigenvalueRange range = range_by_lanczos(device, *levels[1].a, v_cycle, levels[1].inverse_l1);
    return range.largest < largest_v_cycle_condition * range.smallest;
}

/// Two steps on a level double the visits to all below it, which on a GPU cost their launches however small they are.
/// A K-cycle therefore takes them only while the work stays a fraction of the finest level's.
template <class T>
void Hierarchy<T>::choose_levels_to_visit_twice() {
    if (settings.cycle == Cycle::v) return;
    const Offset finest_work = levels.front().global_nonzeros;
    const double most_visits = is_gpu ? lesser(8.0, 2 + double(finest_work) / 2e7) : 8;
    // On several ranks the last level stands for a whole hierarchy.
    const bool is_last_inexact = levels.front().a != levels.front().stored;
    Offset visits = 1;
    for (std::size_t depth = 1; depth + (is_last_inexact ? 0 : 1) < levels.size(); ++depth) {
        const bool is_cheap = double(visits) < most_visits && 3 * visits * levels[depth].global_nonzeros < finest_work;
        // Where the kind is left to choose, a smoothed transfer has no need of the second step.
        const bool is_needed = levels[depth - 1].below->is_piecewise_constant || !settings.coarsening.is_cheap;
        levels[depth].is_visited_twice = (is_cheap && is_needed) || settings.cycle == Cycle::w;
        if (levels[depth].is_visited_twice) visits *= 2;
    }
}

template <class T>
void Hierarchy<T>::reserve(const Device& device, int columns) {
    for (Level<T>& level : levels) {
        const Shape shape{level.rows, columns};
        level.a->reserve(device, columns);
        if (level.is_solved) {
            level.coarse_solver->reserve(device, columns);
        } else {
            level.smoother.reserve(device, shape);
        }
        if (level.below) {
            level.below->restriction->reserve(device, columns);
            level.below->prolongation->reserve(device, columns);
        }
        const auto fits = [&](const Block<T>& vector) { return vector.view && vector.view.shape.columns == columns; };
        for (Block<T>* vector : {&level.b, &level.x, &level.spare}) {
            if (!fits(*vector)) *vector = device.block<T>(shape);
        }
        if (!level.is_visited_twice || fits(level.first_x)) continue;
        for (Block<T>* vector : {&level.first_x, &level.first_product}) *vector = device.block<T>(shape);
        const std::vector<TwoSteps<T>> blank(columns, {{}, {}, settings.is_symmetric});
        level.steps = device.copy_of(blank.data(), columns);
    }
}

template <class T>
std::string Hierarchy<T>::description() const {
    std::string rows;
    double nonzeros = 0;
    for (const Level<T>& level : levels) {
        rows += fmt::format("{}{}", rows.empty() ? "" : ", ", level.global_rows);
        nonzeros += double(level.global_nonzeros);
    }
    return fmt::format("multigrid has levels of {} rows, and an operator complexity of {:.2f}", rows,
                       nonzeros / greater(1.0, double(levels.front().global_nonzeros)));
}

#define INSTANTIATE(T)                                                                                         \
    template Hierarchy<T>::Hierarchy(const Surroundings&, SystemMatrix<T>, Nodes<T>, const HierarchySettings&, \
                                     UserData<Wide<T>>);                                                       \
    template void Hierarchy<T>::update_values(const Surroundings&, SystemMatrix<T>);                           \
    template void Hierarchy<T>::reserve(const Device&, int);                                                   \
    template std::string Hierarchy<T>::description() const;
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
