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

    /// `a` has the pattern of the matrix before.
    void update_values(const DeviceCsr<T>& a);

    [[nodiscard]] const Pattern& pattern() const { return subject_.a; }
    [[nodiscard]] std::optional<Spectrum> spectrum() const {
        return corrector_ && has_run_ ? corrector_->spectrum() : std::nullopt;
    }
    /// What each `auto` became.
    [[nodiscard]] Options::Values choices() const;
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    /// One right-hand side on its way.
    struct Column {
        Referee referee;
        std::optional<Failure> failure;  ///< known before any iteration
        std::vector<double> history;
        Beginning beginning = Beginning::first;  ///< of its next run
        int shortfalls = 0;                      ///< runs in a row in which single precision gained nothing

        [[nodiscard]] bool is_open() const { return !referee.verdict() && !failure; }
    };

    MethodKind pick_method(const Options& options);
    void set_up();
    void go_double(std::string_view why);
    Vectors<T> prepare(int columns);
    std::vector<Column> judge_guess(Input<T> b, Vectors<T> x);
    void run_once(std::span<Column> columns, Input<T> b, Vectors<T> x, const Monitor& monitor);
    [[nodiscard]] bool may_go_double() const { return in_single_ && precision_option.is(recipe_.options, "mixed"); }
    Result conclude(Column& column, Vectors<T> x, Input<T> best);

    Device& device_;
    Subject<T> subject_;
    StoppingRules rules_;
    Recipe recipe_;
    Residual<T> residual_;
    std::unique_ptr<Corrector<T>> corrector_;
    std::optional<Failure> setup_failure_;
    bool in_single_;
    bool has_run_ = false;
    std::vector<std::string> notes_;
    Block<T> best_;
    Block<T> spare_;  ///< for residuals when there is no corrector
};

}  // namespace krylite::KRYLITE_DEVICE
