// The outer half of a solve: recompute the residual, ask the referee, run the method again.
#pragma once

#include "core/failure.hpp"
#include "krylite/solver.hpp"
#include "solvers/corrector.hpp"
#include "solvers/residual.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class Driver {
public:
    Driver(Device& device, const DeviceCsr<T>& a, const Options& options);

    /// Up to `max_columns` right-hand sides, in device memory.
    std::vector<Result> solve(Input<T> b, Vectors<T> x, const Monitor& monitor);

    /// What each `auto` became.
    [[nodiscard]] Options::Values choices() const;
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    /// One right-hand side on its way.
    struct Column {
        Referee referee;
        std::optional<Failure> failure;  ///< known before any iteration
        std::vector<double> history;

        [[nodiscard]] bool is_open() const { return !referee.verdict() && !failure; }
    };

    Vectors<T> prepare(int columns);
    std::vector<Column> judge_guess(Input<T> b, Vectors<T> x, Vectors<T> r);
    void run_once(std::span<Column> columns, Input<T> b, Vectors<T> x, Vectors<T> r, const Monitor& monitor);
    Result conclude(Column& column, Vectors<T> x, Input<T> best);

    Device& device_;
    DeviceCsr<T> a_;
    RowSizes sizes_;
    StoppingRules rules_;
    Recipe recipe_;
    Residual<T> residual_;
    std::unique_ptr<Corrector<T>> corrector_;
    std::optional<Failure> setup_failure_;
    Block<T> best_;
};

}  // namespace krylite::KRYLITE_DEVICE
