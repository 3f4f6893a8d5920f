#include "solvers/diagnosis.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(Complex<double> value) { return fmt::format("{}{:+}i", value.re, value.im); }

std::string residual_text(const Ending& ending) {
    const std::string plain = fmt::format("a relative residual of {:.1e}", ending.residual.plain / ending.b.plain);
    if (ending.error) return fmt::format("{} but an estimated error of {:.1e}", plain, *ending.error);
    if (!ending.meets_plain_test) return plain;
    return fmt::format("{}, or {:.1e} once each row is divided by its largest entry", plain,
                       ending.residual.weighted / ending.b.weighted);
}

/// Whether rounding could explain the residual in a matrix that is not singular.
bool is_near(const Ending& ending) { return ending.residual.plain <= 1e-4 * ending.b.plain; }

std::string explain(const Ending& ending, const InnerSettings& settings) {
    const std::string_view method = settings.method.title;
    const std::string reached = residual_text(ending);
    const int iterations = ending.iterations;
    const bool is_gmres = settings.method.name.ends_with("gmres");
    const char* other_method = is_gmres ? "a larger solver.restart" : "solver.method=gmres";
    const char* stronger = settings.preconditioner.name == "ilut" ? "a larger preconditioner.fill_limit"
                                                                  : "a stronger preconditioner.type";
    switch (ending.status) {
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
            if (!settings.method.minimizes_error) {
                return fmt::format(
                    "{} needs a definite preconditioner, and this one is not. Try preconditioner.type=jacobi.", method);
            }
            return fmt::format(
                "{} needs a definite matrix and preconditioner, but iteration {} showed that one of them "
                "is indefinite or singular. Try solver.method=minres or gmres.",
                method, iterations);
        case Status::rounding_limit:
            if (ending.error) {
                return fmt::format(
                    "x has {}, which refinement does not bring down. The matrix is singular, or so ill-conditioned "
                    "that "
                    "rounding hides the solution. With solver.stop=plain only the residual counts.",
                    reached);
            }
            return fmt::format(
                "the true residual stalled at {}, the accuracy that rounding allows for this system. "
                "{}",
                reached,
                is_near(ending) ? "Try a larger solver.rtol."
                                : "The matrix may be singular, and b inconsistent with it.");
        default:
            return fmt::format("cancelled after {} iterations, at {}.", iterations, reached);
    }
}

/// Whether an exact preconditioner that ends like this had no solution to find.
bool shows_singularity(const Ending& ending) {
    const Status status = ending.status;
    if (status != Status::stagnated && status != Status::breakdown && status != Status::diverged &&
        status != Status::rounding_limit) {
        return false;
    }
    return !is_near(ending);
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
    const double number =
        -allreduce(device.ranks, row ? -double(first_row + *row + 1) : -DBL_MAX, Ranks::Merge::largest);
    if (number == DBL_MAX) return std::nullopt;
    return Failure{
        Status::empty_row,
        fmt::format("row {} of the matrix is empty but b is not zero there, so there is no solution. Look for "
                    "an unknown that no element touches.",
                    Offset(number))};
}

template <class T>
Failure diagnose(SystemMatrix<T>& system, const InnerSettings& settings, const Ending& ending,
                 bool may_be_inconsistent) {
    const Status status = ending.status;
    if (status == Status::cancelled) return {status, explain(ending, settings)};
    if (precision_option.is(settings.options, "single") &&
        (status == Status::rounding_limit || status == Status::stagnated)) {
        return {Status::rounding_limit,
                fmt::format(
                    "the residual stalled at {}, the limit of single precision for this system. Try precision=mixed.",
                    residual_text(ending))};
    }
    if (system.sizes.is_triangular && settings.method.needs_symmetry) {
        return {Status::not_symmetric,
                fmt::format("{} needs a symmetric matrix, but only one triangle of this one has entries. "
                            "If the other was left out, complete it, as problem.mirror=true does for a file.",
                            settings.method.title)};
    }
    if (settings.method.needs_symmetry) {
        if (const auto found = system.asymmetry(harmless_asymmetry)) {
            const Offset i = found->row + 1;
            const Offset j = found->column + 1;
            return {Status::not_symmetric,
                    fmt::format("{} needs a {} matrix, but A({},{}) = {} and A({},{}) = {}. Try solver.method=gmres.",
                                settings.method.title, is_complex<T> ? "Hermitian (conjugate symmetric)" : "symmetric",
                                i, j, text_of(found->value), j, i, text_of(found->mirror))};
        }
    }
    if (settings.preconditioner.name == "lu" && !precision_option.is(settings.options, "single") &&
        shows_singularity(ending)) {
        return {status,
                fmt::format("the matrix is singular, or so ill-conditioned that rounding hides the solution: even its "
                            "complete LU factors leave {}. If it is singular, check that b is consistent with it.",
                            residual_text(ending))};
    }
    std::string message = explain(ending, settings);
    if (precision_option.is(settings.options, "single")) message += " Or try precision=mixed.";
    if (may_be_inconsistent) message += " The matrix is singular, so b may also be inconsistent with it.";
    return {status, message};
}

#define INSTANTIATE(T)                                                                                 \
    template std::optional<Failure> find_loaded_empty_row(Device&, const RowSizes&, const T*, Offset); \
    template Failure diagnose(SystemMatrix<T>&, const InnerSettings&, const Ending&, bool);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
