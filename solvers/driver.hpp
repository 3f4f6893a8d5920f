// The outer half of a solve: recompute the residual, ask the stopping criterion, run the method again.
#pragma once

#include <chrono>

#include "krylite/solver.hpp"
#include "solvers/automatic/fallback_chain.hpp"
#include "solvers/error_norm.hpp"
#include "solvers/null_space.hpp"
#include "solvers/residual.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class Driver {
public:
    Driver(const Device& device, const DeviceCsr<T>& a, const Options& options, Extras<T> extras);

    /// Up to `max_columns` right-hand sides, in device memory.
    std::vector<Result> solve(Input<T> b, Vectors<T> x, const Monitor& monitor, const Observer<T>& observer,
                              std::chrono::steady_clock::time_point start);

    /// `a` has the pattern of the matrix before.
    void update_values(const DeviceCsr<T>& a);

    [[nodiscard]] std::optional<Spectrum> spectrum() const {
        return chain_.inner_solver() && has_run_ ? chain_.inner_solver()->spectrum() : std::nullopt;
    }
    /// What each `auto` became.
    [[nodiscard]] Options::Values choices() const;
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    using Clock = std::chrono::steady_clock;

    /// One right-hand side on its way.
    struct Column {
        StoppingCriterion criterion;
        double load = criterion.b().plain;  ///< the norm that its history is relative to
        bool sits_out = false;              ///< of a step of refinement that only other columns need
        std::optional<Failure> failure{};   ///< of the set-up
        std::vector<double> history{};
        Beginning beginning = Beginning::first;  ///< of its next run
        ConvergenceMonitor pace{};
        bool lags = false;   ///< the present means are too slow for it
        int shortfalls = 0;  ///< runs in a row in which single precision gained nothing

        [[nodiscard]] bool takes_part() const { return !sits_out && !failure; }
        [[nodiscard]] bool is_open() const { return takes_part() && !criterion.verdict(); }
    };

    /// What is known of the x that one right-hand side will get back.
    struct Answer {
        Status status = Status::converged;
        int iterations = 0;
        Norms residual{};
        double given_load = 0;  ///< the norm of b, before any part of it was taken out
        double inconsistency = 0;
        std::optional<Failure> no_solution{};  ///< x then meets as much of b as can be met
        bool is_checked = false;
        ErrorCheck check{};
    };

    /// A x = b for the caller, or A e = r for a step of refinement.
    struct Job {
        Input<T> b;
        Vectors<T> x;
        const Monitor& monitor;
        const Observer<T>& observer;
        Clock::time_point start;

        bool is_out_of_time = false;
        bool wants_to_stop = false;  ///< this rank does; the others hear of it a little later
        std::vector<Column> columns{};

        Vectors<T> r{};                     ///< the latest residual, in the inner solver's memory
        Input<T> guess{};                   ///< absent if it is zero
        std::optional<Input<T>> refined{};  ///< in a step of refinement, the x that it corrects
        Weighing weighing{};
    };

    void make_room(int columns);
    std::vector<Norms> recompute(Job& job);
    std::vector<Answer> begin(Job& job);
    void take_out_what_cannot_be_met(Job& job, std::span<Answer> answers, std::span<const Norms> given);
    void iterate(Job& job);
    void start_afresh(Job& job, std::span<const Norms> residuals, unsigned columns);
    bool may_go_on(Job& job, int column, double residual);
    void run_once(Job& job);
    std::optional<Setback> complaint_of(const Job& job, int column);
    bool is_wanted(Job& job, int column);
    bool move_on(Job& job, const Setback& setback, int column);
    void change_means(Job& job);
    void salvage(Job& job);
    Norms keep_best(Job& job, int column);
    Result conclude(Job& job, int column, const Answer& answer);

    // In refinement.cpp.
    void check_errors(Job& job, std::span<Answer> answers);
    void refine(Job& job, std::span<Answer> answers);

    Device device_;  ///< with the budget
    SystemMatrix<T> system_;
    StoppingRules rules_;
    std::unique_ptr<NullSpace<T>> null_space_;
    Residual<T> residual_;
    std::optional<ErrorNorm<T>> error_norm_;  ///< under the guarded stop
    FallbackChain<T> chain_;
    bool has_run_ = false;
    Block<T> best_;
    std::optional<std::string> waiver_;  ///< why the last solve was let off the default tolerance
    Block<T> projected_b_, guess_, defect_, correction_;
    Block<T> iterate_;  ///< for an observer
};

}  // namespace krylite::KRYLITE_DEVICE
