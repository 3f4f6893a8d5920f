// The inner solver that is in use, or the reason why there is none.
#pragma once

#include "core/failure.hpp"
#include "solvers/inner_solver.hpp"
#include "solvers/linear_system.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr Option renewal_option{.key = "preconditioner.update",
                                .default_value = "auto",
                                .words = "auto|keep|refresh|rebuild",
                                .help =
                                    "What update_values does with the preconditioner; auto refreshes its numbers, and "
                                    "rebuilds it once the iterations have grown"};

template <class T>
class SolverSlot {
public:
    /// The system must outlive this.
    SolverSlot(const Device& device, const LinearSystem<T>& system) : device_(device), system_(system) {}

    /// Drops the present inner solver. The next `set_up` makes this one.
    void replace(InnerSettings settings);
    /// For the system's present values. A `Failure` is kept, and any other error is thrown.
    /// Long work calls `checkpoint` often, which may throw to end it.
    void set_up(const std::function<void()>& checkpoint = [] {});
    /// Makes room for exactly this many columns, and returns where their residuals go.
    Vectors<T> prepare(int columns);
    /// Lets `set_up` see when the preconditioner has aged.
    void record_solve(int iterations);

    [[nodiscard]] const InnerSettings& settings() const { return *settings_; }
    /// Null if the matrix defeated the set-up.
    [[nodiscard]] InnerSolver<T>* get() const { return inner_.get(); }
    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

private:
    [[nodiscard]] Renewal renewal() const;

    Device device_;
    const LinearSystem<T>& system_;
    std::optional<InnerSettings> settings_;
    std::unique_ptr<InnerSolver<T>> inner_;
    std::optional<Failure> failure_;
    int columns_ = 1;
    int fresh_iterations_ = 0;  ///< of the first solve after the preconditioner was built
    int latest_iterations_ = 0;
    Block<T> spare_;  ///< for residuals when there is no inner solver
};

}  // namespace krylite::KRYLITE_DEVICE
