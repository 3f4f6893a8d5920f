// Turns the way in which a solve failed into its cause and what to try.
#pragma once

#include "core/failure.hpp"
#include "solvers/inner_solver.hpp"
#include "solvers/linear_system.hpp"

namespace krylite::KRYLITE_DEVICE {

/// The first that is large enough to keep a symmetric method from converging.
template <class T>
std::optional<Asymmetry<T>> harmful_asymmetry(const Device& device, const SystemMatrix<T>& matrix);

/// How a solve that failed left its x.
struct Ending {
    Status status;
    int iterations;
    Norms residual, b;
    bool meets_plain_test;
    std::optional<double> error;  ///< its estimate, if that is what kept x from passing
};

template <class T>
Failure diagnose(const Device& device, const LinearSystem<T>& system, const InnerSettings& settings,
                 const Ending& ending);

}  // namespace krylite::KRYLITE_DEVICE
