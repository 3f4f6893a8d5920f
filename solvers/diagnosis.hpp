// Turns the way in which a solve failed into its cause and what to try.
#pragma once

#include "core/failure.hpp"
#include "solvers/inner_solver.hpp"
#include "solvers/stopping.hpp"

namespace krylite::KRYLITE_DEVICE {

/// An asymmetry below this share of its rows does not keep a symmetric method from converging.
constexpr double harmless_asymmetry = 1e-6;

/// A load on a row that has no entries, for which there is no solution.
template <class T>
std::optional<Failure> find_loaded_empty_row(const Device& device, const RowSizes& sizes, const T* b, Offset first_row);

/// Such as "broke down".
std::string_view setback_text(Status status);

/// `share` is the part of b that lies outside the range of A.
Failure inconsistency_failure(double share, Index null_vectors, bool are_given);

/// How a solve that failed left its x.
struct Ending {
    Status status;
    int iterations;
    Norms residual, b;
    bool meets_plain_test;
    std::optional<double> error;  ///< its estimate, if that is what kept x from passing
};

/// With `may_be_inconsistent`, the matrix is singular and nothing is known of its range.
template <class T>
Failure diagnose(const Device& device, SystemMatrix<T>& system, const InnerSettings& settings, const Ending& ending,
                 bool may_be_inconsistent);

}  // namespace krylite::KRYLITE_DEVICE
