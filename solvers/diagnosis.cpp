#include "solvers/diagnosis.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(Complex<double> value) { return fmt::format("{}{:+}i", value.re, value.im); }

std::string residual_text(const Ending& ending) {
    std::string plain = fmt::format("a relative residual of {:.1e}", ending.residual.plain / ending.b.plain);
    if (ending.error) return fmt::format("{} but an estimated error of {:.1e}", plain, *ending.error);
    if (!ending.meets_plain_test) return plain;
    return fmt::format("{}, or {:.1e} once each row is divided by its largest entry", plain,
                       ending.residual.weighted / ending.b.weighted);
}

/// Whether rounding could explain the residual in a matrix that is not singular.
bool is_near(const Ending& ending) { return ending.residual.plain <= 1e-4 * ending.b.plain; }

Failure explain(const Ending& ending, const InnerSettings& settings) {
    const std::string_view method = settings.method.title;
    const std::string reached = residual_text(ending);
    const int iterations = ending.iterations;
    const bool is_gmres = settings.method.name.ends_with("gmres");
    const char* other_method = is_gmres ? "a larger solver.restart" : "solver.method=gmres";
    const char* stronger = settings.preconditioner.name == "ilut" ? "a larger preconditioner.fill_limit"
                                                                  : "a stronger preconditioner.type";
    const Status status = ending.status;
    switch (status) {
        case Status::iteration_limit:
            return {status, fmt::format("{} reached the iteration limit of {} at {}", method, iterations, reached),
                    fmt::format("Try {} or a larger solver.max_iterations.", stronger)};
        case Status::time_limit:
            return {status,
                    fmt::format("{} reached the time limit after {} iterations, at {}", method, iterations, reached),
                    fmt::format("Try {}, or go on from this iterate with problem.initial_guess.", stronger)};
        case Status::stagnated:
            return {status, fmt::format("{} stagnated at {} after {} iterations", method, reached, iterations),
                    fmt::format("Try {} or {}, unless the matrix is singular.", other_method, stronger)};
        case Status::breakdown:
            return {status,
                    fmt::format("{} broke down again and again, at {}; the matrix may be singular", method, reached),
                    fmt::format("Try {} or {}.", other_method, stronger)};
        case Status::diverged:
            return {status, fmt::format("{} diverged at iteration {}: its numbers overflowed", method, iterations),
                    fmt::format("Try {} or {}.", other_method, stronger)};
        case Status::not_definite:
            if (!settings.method.minimizes_error) {
                return {status, fmt::format("{} needs a definite preconditioner, and this one is not", method),
                        "Try preconditioner.type=jacobi."};
            }
            return {
                status,
                fmt::format("{} needs a definite matrix and preconditioner, but iteration {} showed that one of them "
                            "is indefinite or singular",
                            method, iterations),
                "Try solver.method=minres or gmres."};
        case Status::rounding_limit:
            if (ending.error) {
                return {status,
                        fmt::format("x has {}, which refinement does not bring down. The matrix is singular, or so "
                                    "ill-conditioned that rounding hides the solution",
                                    reached),
                        "With solver.stop=plain only the residual counts."};
            }
            return {status,
                    fmt::format("the true residual stalled at {}, the accuracy that rounding allows for this system",
                                reached),
                    is_near(ending) ? "Try a larger solver.rtol."
                                    : "The matrix may be singular, and b inconsistent with it."};
        default:
            return {status, fmt::format("cancelled after {} iterations, at {}", iterations, reached)};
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
    return {Status::inconsistent,
            fmt::format(
                "there is no solution: the matrix is singular ({}), and a share of {:.1e} of b is inconsistent with it",
                cause, share),
            "Balance the load, or try solver.project_rhs=true."};
}

template <class T>
std::optional<Failure> find_loaded_empty_row(const Device& device, const RowSizes& sizes, const T* b,
                                             Offset first_row) {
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
        fmt::format("row {} of the matrix is empty but b is not zero there, so there is no solution", Offset(number)),
        "Look for an unknown that no element touches."};
}

template <class T>
Failure diagnose(const Device& device, SystemMatrix<T>& system, const InnerSettings& settings, const Ending& ending,
                 bool may_be_inconsistent) {
    const Status status = ending.status;
    if (status == Status::cancelled) return explain(ending, settings);
    if (precision_option.is(settings.options, "single") &&
        (status == Status::rounding_limit || status == Status::stagnated)) {
        return {Status::rounding_limit,
                fmt::format("the residual stalled at {}, the limit of single precision for this system",
                            residual_text(ending)),
                "Try precision=mixed."};
    }
    if (system.sizes.is_triangular && settings.method.needs_symmetry) {
        return {Status::not_symmetric,
                fmt::format("{} needs a symmetric matrix, but only one triangle of this one has entries",
                            settings.method.title),
                "If the other was left out, complete it, as problem.mirror=true does for a file."};
    }
    if (settings.method.needs_symmetry) {
        if (const auto found = system.asymmetry(device, harmless_asymmetry)) {
            const Offset i = found->row + 1;
            const Offset j = found->column + 1;
            return {Status::not_symmetric,
                    fmt::format("{} needs a {} matrix, but A({},{}) = {} and A({},{}) = {}", settings.method.title,
                                is_complex<T> ? "Hermitian (conjugate symmetric)" : "symmetric", i, j,
                                text_of(found->value), j, i, text_of(found->mirror)),
                    "Try solver.method=gmres."};
        }
    }
    if (settings.preconditioner.name == "lu" && !precision_option.is(settings.options, "single") &&
        shows_singularity(ending)) {
        return {status,
                fmt::format("the matrix is singular, or so ill-conditioned that rounding hides the solution: even its "
                            "complete LU factors leave {}",
                            residual_text(ending)),
                "If it is singular, check that b is consistent with it."};
    }
    Failure failure = explain(ending, settings);
    if (precision_option.is(settings.options, "single")) failure.advice += " Or try precision=mixed.";
    if (may_be_inconsistent) failure.advice += " The matrix is singular, so b may also be inconsistent with it.";
    return failure;
}

#define INSTANTIATE(T)                                                                                       \
    template std::optional<Failure> find_loaded_empty_row(const Device&, const RowSizes&, const T*, Offset); \
    template Failure diagnose(const Device&, SystemMatrix<T>&, const InnerSettings&, const Ending&, bool);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
