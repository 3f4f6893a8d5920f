// The means by which a system is being solved: one attempt of the strategy, set up. It moves on when told to.
#pragma once

#include "core/failure.hpp"
#include "solvers/automatic/plans.hpp"
#include "solvers/inner_solver.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class FallbackChain {
public:
    /// The system matrix must outlive this.
    FallbackChain(const Device& device, SystemMatrix<T>& system, Options options);

    /// Sets up for the system matrix's present values, from the attempt that the last solve came to.
    void take_values();
    /// Gives up single precision or, failing that, the present attempt. False if there is nothing else to try.
    bool move_on(const Setback& setback);
    /// Makes room for exactly this many columns, and returns where their residuals go.
    Vectors<T> prepare(int columns);
    /// Lets `take_values` see when the preconditioner has aged.
    void record_solve(int iterations);

    [[nodiscard]] bool may_go_double() const;
    [[nodiscard]] int patience() const { return course_.patience(); }
    [[nodiscard]] bool is_in_single() const { return in_single_; }
    [[nodiscard]] const InnerSettings& settings() const { return *settings_; }
    /// Null if the matrix defeated the set-up.
    [[nodiscard]] InnerSolver<T>* inner_solver() const { return inner_solver_.get(); }
    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
    [[nodiscard]] Options::Values choices() const;
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    void set_up(Renewal renewal);
    [[nodiscard]] Renewal renewal() const;

    Device device_;
    SystemMatrix<T>& system_;
    Options options_;
    Course course_;
    bool in_single_;
    std::optional<InnerSettings> settings_;
    std::unique_ptr<InnerSolver<T>> inner_solver_;
    std::optional<Failure> failure_;
    std::vector<std::string> notes_;
    int columns_ = 1;
    int fresh_iterations_ = 0, latest_iterations_ = 0;
    Block<T> spare_;  ///< for residuals when there is no inner solver
};

}  // namespace krylite::KRYLITE_DEVICE
