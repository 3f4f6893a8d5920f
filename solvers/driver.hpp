// The outer half of a solve: recompute the residual, ask the referee, run the method again.
#pragma once

#include <chrono>

#include "krylite/solver.hpp"
#include "solvers/means.hpp"
#include "solvers/null_space.hpp"
#include "solvers/residual.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class Driver {
public:
    Driver(Device& device, const DeviceCsr<T>& a, const Options& options, Extras<T> extras);

    /// Up to `max_columns` right-hand sides, in device memory.
    std::vector<Result> solve(Input<T> b, Vectors<T> x, const Monitor& monitor, const Observer<T>& observer,
                              std::chrono::steady_clock::time_point start);

    /// `a` has the pattern of the matrix before.
    void update_values(const DeviceCsr<T>& a);

    [[nodiscard]] std::optional<Spectrum> spectrum() const {
        return means_.corrector() && has_run_ ? means_.corrector()->spectrum() : std::nullopt;
    }
    /// What each `auto` became.
    [[nodiscard]] Options::Values choices() const;
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    using Clock = std::chrono::steady_clock;

    /// One right-hand side on its way.
    struct Column {
        Referee referee;
        double inconsistency;
        std::optional<Failure> failure{};  ///< known before any iteration
        std::vector<double> history{};
        Beginning beginning = Beginning::first;  ///< of its next run
        Pace pace{};
        bool lags = false;   ///< the present means are too slow for it
        int shortfalls = 0;  ///< runs in a row in which single precision gained nothing

        [[nodiscard]] bool is_open() const { return !referee.verdict() && !failure; }
    };

    struct Job {
        Input<T> b;
        Vectors<T> x;
        const Monitor& monitor;
        const Observer<T>& observer;
        Clock::time_point start;

        bool is_out_of_time = false;
        bool wants_to_stop = false;  ///< this rank does; the others hear of it a little later
        std::vector<Column> columns{};
    };

    void make_room(int columns);
    std::vector<Norms> recompute(const Job& job);
    void judge_load(Job& job);
    void start_afresh(Job& job, std::span<const Norms> residuals, unsigned columns);
    bool may_go_on(Job& job, int column, double residual);
    void run_once(Job& job);
    std::optional<Setback> complaint_of(const Job& job, int column);
    bool is_wanted(Job& job, int column);
    bool move_on(Job& job, const Setback& setback, int column);
    void change_means(Job& job);
    Result conclude(Job& job, int column);

    Device& device_;
    std::size_t budget_;
    Subject<T> subject_;
    StoppingRules rules_;
    Residual<T> residual_;
    std::unique_ptr<NullSpace<T>> null_space_;
    Means<T> means_;
    bool has_run_ = false;
    Block<T> best_;
    Block<T> projected_b_;
    Block<T> iterate_;  ///< for an observer
};

}  // namespace krylite::KRYLITE_DEVICE
