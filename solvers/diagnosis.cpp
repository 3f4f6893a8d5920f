#include "solvers/diagnosis.hpp"

#include <fmt/core.h>

#include "sparse/distributed/distributed.hpp"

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
    const Status status = ending.status;
    const int iterations = ending.iterations;
    const std::string reached = residual_text(ending);
    const std::string_view method = settings.method.title;
    const std::string_view other_method = settings.method.way_to_strengthen;
    const std::string_view stronger = kind_of(settings.preconditioner_type).way_to_strengthen;
    const std::string try_others = fmt::format("Try {} or {}.", other_method, stronger);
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
                    try_others};
        case Status::diverged:
            return {status, fmt::format("{} diverged at iteration {}: its numbers overflowed", method, iterations),
                    try_others};
        case Status::not_definite:
            if (!settings.method.minimizes_error) {
                return {status, fmt::format("{} needs a definite preconditioner, and this one is not", method),
                        "Try preconditioner.type=jacobi."};
            }
            return {status,
                    fmt::format("{} needs a definite matrix and preconditioner, but iteration {} showed that one of "
                                "them is indefinite or singular",
                                method, iterations),
                    "Try solver.method=minres or gmres."};
        case Status::rounding_limit:
            if (ending.error) {
                return {status, fmt::format("x has {}, which refinement does not bring down", reached),
                        "The matrix is singular, or so ill-conditioned that rounding hides the solution. With "
                        "solver.stop=plain only the residual counts."};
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

template <class T>
std::optional<Failure> lack_of_symmetry(const Device& device, const SystemMatrix<T>& matrix, std::string_view method) {
    if (matrix.sizes.is_triangular) {
        return Failure{
            Status::not_symmetric,
            fmt::format("{} needs a symmetric matrix, but only one triangle of this one has entries", method),
            "If the other was left out, complete it, as problem.mirror=true does for a file."};
    }
    const std::optional<Asymmetry<T>> found = harmful_asymmetry(device, matrix);
    if (!found) return std::nullopt;
    const Offset i = found->row + 1;
    const Offset j = found->column + 1;
    return Failure{Status::not_symmetric,
                   fmt::format("{} needs a {} matrix, but A({},{}) = {} and A({},{}) = {}", method,
                               is_complex<T> ? "Hermitian (conjugate symmetric)" : "symmetric", i, j,
                               text_of(found->value), j, i, text_of(found->mirror)),
                   "Try solver.method=gmres."};
}

}  // namespace

template <class T>
std::optional<Asymmetry<T>> harmful_asymmetry(const Device& device, const SystemMatrix<T>& matrix) {
    constexpr double harmless = 1e-6;  // of the size of the two rows
    if (matrix.is_matrix_free || matrix.is_hermitian()) return std::nullopt;
    return find_asymmetry(device, matrix.a, matrix.off_diagonal, matrix.sizes, harmless);
}

template <class T>
Failure diagnose(const Device& device, const LinearSystem<T>& system, const InnerSettings& settings,
                 const Ending& ending) {
    const Status status = ending.status;
    if (status == Status::cancelled) return explain(ending, settings);
    const bool stays_single = precision_of(settings.options) == Precision::in_single;
    const bool has_stalled = status == Status::rounding_limit || status == Status::stagnated;
    if (stays_single && has_stalled) {
        return {Status::rounding_limit,
                fmt::format("the residual stalled at {}, the limit of single precision for this system",
                            residual_text(ending)),
                "Try precision=mixed."};
    }
    if (settings.method.needs_symmetry) {
        if (const auto failure = lack_of_symmetry(device, system.matrix, settings.method.title)) return *failure;
    }
    const bool is_stuck = has_stalled || status == Status::breakdown || status == Status::diverged;
    if (settings.preconditioner.is_direct && !stays_single && is_stuck && !is_near(ending)) {
        return {status,
                fmt::format("the matrix is singular, or so ill-conditioned that rounding hides the solution: even its "
                            "complete LU factors leave {}",
                            residual_text(ending)),
                "If it is singular, check that b is consistent with it."};
    }
    Failure failure = explain(ending, settings);
    if (stays_single) failure.advice += " Or try precision=mixed.";
    if (system.null_space && !system.knows_range())
        failure.advice += " The matrix is singular, so b may also be inconsistent with it.";
    return failure;
}

KRYLITE_INSTANTIATE_DOUBLE(harmful_asymmetry)
KRYLITE_INSTANTIATE_DOUBLE(diagnose)

}  // namespace krylite::KRYLITE_DEVICE
