#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "krylite/error.hpp"

namespace krylite {

/// Why a solve ended. Only `converged` is a success, and it is given only after b - A x was recomputed
/// and, unless `solver.stop` is `plain`, the error of x was estimated.
enum class Status {
    converged,
    iteration_limit,
    time_limit,
    cancelled,
    stagnated,
    diverged,
    breakdown,
    rounding_limit,
    not_symmetric,
    not_definite,
    zero_pivot,
    empty_row,
    inconsistent,  ///< A is singular, and b has a part that no x can meet
};

/// The enumerator's name, as reports spell it.
KRYLITE_API std::string_view name_of(Status status);

/// Estimates for the preconditioned matrix. They lie inside the true range, and improve with the iterations.
struct Spectrum {
    double smallest_eigenvalue = 0;  ///< signed after CG; after GMRES, a magnitude
    double largest_eigenvalue = 0;
    double condition_number = 0;
};

struct [[nodiscard]] Result {
    Status status = Status::converged;
    std::string message;  ///< the cause and what to try; empty on success
    int iterations = 0;
    double relative_residual = 0;  ///< ||b - A x|| / ||b|| of the x that came back, recomputed
    std::vector<double> history;   ///< the method's own relative residual at the start and after each iteration
    /// That part of b as a share of the whole, where the null space is known. `solver.project_rhs` takes it out of b.
    double inconsistency = 0;
    /// The relative error of x in its worst field or region, on the high side. Infinite where it was not estimated:
    /// under the plain stop, without a matrix, and if the residual never became small.
    double estimated_error = std::numeric_limits<double>::infinity();

    explicit operator bool() const { return status == Status::converged; }
};

}  // namespace krylite
