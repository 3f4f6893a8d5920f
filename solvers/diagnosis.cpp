#include "solvers/diagnosis.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(Complex<double> value) { return fmt::format("{}{:+}i", value.re, value.im); }

std::string residual_text(const Referee& referee) {
    const Norms& r = referee.best();
    if (!referee.meets_plain_test(r)) return fmt::format("a relative residual of {:.1e}", r.plain / referee.b().plain);
    return fmt::format("a relative residual of {:.1e} once each row is divided by its largest entry",
                       r.weighted / referee.b().weighted);
}

std::string explain(Status status, const Recipe& recipe, const Referee& referee) {
    const std::string_view method = recipe.method.title;
    const std::string reached = residual_text(referee);
    const int iterations = referee.iterations();
    const bool is_gmres = recipe.method.name.ends_with("gmres");
    const char* other_method = is_gmres ? "a larger solver.restart" : "solver.method=gmres";
    const char* stronger =
        recipe.preconditioner.name == "ilut" ? "a larger preconditioner.fill_limit" : "a stronger preconditioner.type";
    switch (status) {
        case Status::iteration_limit:
            return fmt::format("{} reached the iteration limit of {} at {}. Try {} or a larger solver.max_iterations.",
                               method, iterations, reached, stronger);
        case Status::time_limit:
            return fmt::format(
                "{} reached the time limit after {} iterations, at {}. Try {}, or go on from this iterate with "
                "problem.initial_guess.",
                method, iterations, reached, stronger);
        case Status::stagnated:
            return fmt::format("{} stagnated at {} after {} iterations. Try {} or {}, unless the matrix is singular.",
                               method, reached, iterations, other_method, stronger);
        case Status::breakdown:
            return fmt::format("{} broke down again and again, at {}; the matrix may be singular. Try {} or {}.",
                               method, reached, other_method, stronger);
        case Status::diverged:
            return fmt::format("{} diverged at iteration {}: its numbers overflowed. Try {} or {}.", method, iterations,
                               other_method, stronger);
        case Status::not_definite:
            if (!recipe.method.minimizes_error) {
                return fmt::format(
                    "{} needs a definite preconditioner, and this one is not. Try preconditioner.type=jacobi.", method);
            }
            return fmt::format(
                "{} needs a definite matrix and preconditioner, but iteration {} showed that one of them "
                "is indefinite or singular. Try solver.method=minres or gmres.",
                method, iterations);
        case Status::rounding_limit:
            return fmt::format(
                "the true residual stalled at {}, the accuracy that rounding allows for this system. "
                "{}",
                reached,
                referee.is_near() ? "Try a larger solver.rtol."
                                  : "The matrix may be singular, and b inconsistent with it.");
        default:
            return fmt::format("cancelled after {} iterations, at {}.", iterations, reached);
    }
}

/// Whether an exact preconditioner that ends like this had no solution to find.
bool shows_singularity(Status status, const Referee& referee) {
    if (status != Status::stagnated && status != Status::breakdown && status != Status::diverged &&
        status != Status::rounding_limit) {
        return false;
    }
    return !referee.is_near();
}

}  // namespace

std::string_view setback_text(Status status) {
    if (status == Status::not_definite) return "met an indefinite matrix or preconditioner";
    return status == Status::breakdown ? "broke down" : status == Status::diverged ? "diverged" : "stalled";
}

Failure inconsistency_failure(double share, Index null_vectors, bool are_given) {
    const std::string cause = are_given
                                  ? "it has the given null space"
                                  : fmt::format("its rows sum to zero in {} region{}, as with pure Neumann conditions",
                                                null_vectors, null_vectors == 1 ? "" : "s");
    return {
        Status::inconsistent,
        fmt::format(
            "there is no solution: the matrix is singular ({}), and a share of {:.1e} of b is inconsistent with it. "
            "Balance the load, or try solver.project_rhs=true.",
            cause, share)};
}

template <class T>
std::optional<Failure> find_loaded_empty_row(Device& device, const RowSizes& sizes, const T* b, Offset first_row) {
    if (!sizes.has_zero_row) return std::nullopt;
    const double* size = sizes.of_row.data();
    const auto row = find_first(device, Index(sizes.of_row.size()),
                                [=] KRYLITE_FN(Index i) { return size[i] == 0 && !(b[i] == T(0)); });
    // The lowest among the ranks.
    const double number = -merged(device.ranks, row ? -double(first_row + *row + 1) : -DBL_MAX, Ranks::Merge::largest);
    if (number == DBL_MAX) return std::nullopt;
    return Failure{
        Status::empty_row,
        fmt::format("row {} of the matrix is empty but b is not zero there, so there is no solution. Look for "
                    "an unknown that no element touches.",
                    Offset(number))};
}

template <class T>
Failure diagnose(Subject<T>& subject, const Recipe& recipe, const Referee& referee, Status status, bool is_singular) {
    if (status == Status::cancelled) return {status, explain(status, recipe, referee)};
    if (precision_option.is(recipe.options, "single") &&
        (status == Status::rounding_limit || status == Status::stagnated)) {
        return {Status::rounding_limit,
                fmt::format(
                    "the residual stalled at {}, the limit of single precision for this system. Try precision=mixed.",
                    residual_text(referee))};
    }
    if (subject.sizes.is_triangular && recipe.method.needs_symmetry) {
        return {Status::not_symmetric,
                fmt::format("{} needs a symmetric matrix, but only one triangle of this one has entries. "
                            "Try problem.mirror=true if the other was left out.",
                            recipe.method.title)};
    }
    if (recipe.method.needs_symmetry) {
        if (const auto& found = subject.asymmetry()) {
            const Offset i = found->row + 1;
            const Offset j = found->column + 1;
            return {Status::not_symmetric,
                    fmt::format("{} needs a {} matrix, but A({},{}) = {} and A({},{}) = {}. Try solver.method=gmres.",
                                recipe.method.title, is_complex<T> ? "Hermitian (conjugate symmetric)" : "symmetric", i,
                                j, text_of(found->value), j, i, text_of(found->mirror))};
        }
    }
    if (recipe.preconditioner.name == "lu" && !precision_option.is(recipe.options, "single") &&
        shows_singularity(status, referee)) {
        return {status,
                fmt::format("the matrix is singular, or too nearly so for double precision: even its complete LU "
                            "factors leave {}. Look for a missing boundary condition or a repeated equation, "
                            "and check that b is consistent.",
                            residual_text(referee))};
    }
    std::string message = explain(status, recipe, referee);
    if (precision_option.is(recipe.options, "single")) message += " Or try precision=mixed.";
    if (is_singular) message += " The matrix is singular, so b may also be inconsistent with it.";
    return {status, message};
}

#define INSTANTIATE(T)                                                                                 \
    template std::optional<Failure> find_loaded_empty_row(Device&, const RowSizes&, const T*, Offset); \
    template Failure diagnose(Subject<T>&, const Recipe&, const Referee&, Status, bool);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
