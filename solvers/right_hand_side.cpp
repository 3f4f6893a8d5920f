#include "solvers/right_hand_side.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Failure inconsistency_failure(const NullSpace<T>& null_space, double share) {
    const Index regions = null_space.dimension();
    const std::string cause = null_space.is_given
                                  ? "it has the given null space"
                                  : fmt::format("its rows sum to zero in {} region{}, as with pure Neumann conditions",
                                                regions, regions == 1 ? "" : "s");
    return {Status::inconsistent,
            fmt::format(
                "there is no solution: the matrix is singular ({}), and a share of {:.1e} of b is inconsistent with it",
                cause, share),
            "Balance the load, or try solver.project_rhs=true."};
}

template <class T>
std::optional<Failure> find_loaded_empty_row(const Device& device, const SystemMatrix<T>& matrix, const T* b) {
    if (!matrix.sizes.has_zero_row) return std::nullopt;
    const double* size = matrix.sizes.of_row.data();
    const auto row =
        find_first(device, matrix.a.rows, [=] KRYLITE_FN(Index i) { return size[i] == 0 && !(b[i] == T(0)); });
    const double own = row ? double(matrix.first_row(device) + *row + 1) : DBL_MAX;
    const double lowest = -allreduce(device.ranks, -own, Ranks::Merge::largest);
    if (lowest == DBL_MAX) return std::nullopt;
    return Failure{
        Status::empty_row,
        fmt::format("row {} of the matrix is empty but b is not zero there, so there is no solution", Offset(lowest)),
        "Look for an unknown that no element touches."};
}

/// Fills in the load. Returns whether anything is to be taken out of its column of b.
template <class T>
bool examine(const Device& device, LinearSystem<T>& system, const StoppingRules& rules, Input<T> b, Load& load) {
    const double norm = load.given.plain;
    const double target = targets_for(rules, load.given).plain;
    const double unmet = system.knows_range() ? system.null_space->norm_in(device, b) : 0;
    load.inconsistency = unmet > 0 ? unmet / norm : 0;
    if (system.knows_range() && rules.projects_rhs) return true;
    if (norm > target) load.no_solution = find_loaded_empty_row(device, system.matrix, b.data);
    if (load.no_solution || unmet <= target) return load.no_solution.has_value();

    // A load that was rounded as coarsely as its matrix is as well balanced as it can be.
    const NullSpace<T>& null_space = *system.null_space;
    const bool is_rounding = unmet <= 10 * null_space.imbalance * norm || null_space.has_row_sums(device, b.data);
    if (!is_rounding) load.no_solution = inconsistency_failure(null_space, load.inconsistency);
    return true;
}

template <class T>
void take_out_the_rest(const Device& device, LinearSystem<T>& system, Vectors<T> b, Load& load) {
    const double* size = system.matrix.sizes.of_row.data();
    if (system.matrix.sizes.has_zero_row) {
        device.for_each(b.shape.rows, [=] KRYLITE_FN(Index i) {
            if (size[i] == 0) b.data[i] = 0;
        });
    }
    // The rounding errors of one pass can outweigh a small remainder.
    for (int pass = 0; pass < 2 && system.knows_range(); ++pass) system.null_space->remove_from(device, b);
    load.to_meet = system.residual.norms_of(device, b).front();
    if (load.to_meet.plain > 8 * epsilon<T> * load.given.plain) return;
    device.fill_bytes(b.data, 0, b.shape.rows * sizeof(T));
    load.to_meet = {};
}

}  // namespace

template <class T>
RightHandSide<T> part_to_meet(const Device& device, LinearSystem<T>& system, const StoppingRules& rules, Input<T> b,
                              Block<T>& room) {
    RightHandSide<T> result{b, {}};
    for (const Norms& norms : system.residual.norms_of(device, b)) {
        if (!is_finite(norms.plain)) throw bad_input("the right-hand side is not finite (NaN or infinity)");
        result.loads.push_back({.given = norms, .to_meet = norms});
    }
    bool is_copied = false;
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!examine(device, system, rules, b.slice(c, 1), result.loads[c])) continue;
        if (!room.view || room.view.shape.columns != b.shape.columns)
            agree(device.ranks, [&] { room = device.block<T>(b.shape); });
        if (!is_copied) device.copy(room.view, b);
        is_copied = true;
        result.b = room.view;
        take_out_the_rest(device, system, room.view.slice(c, 1), result.loads[c]);
    }
    return result;
}

KRYLITE_INSTANTIATE_DOUBLE(part_to_meet)

}  // namespace krylite::KRYLITE_DEVICE
