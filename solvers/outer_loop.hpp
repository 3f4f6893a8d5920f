// The outer half of a solve, for up to `max_columns` right-hand sides:
//
//     until the stopping criterion gives its verdict:  r = b - A x;  run the inner solver on A e = r;  x += e
//
// A restart of GMRES, a restart after a breakdown, a residual that drifted and mixed precision are all this one loop.
#pragma once

#include <chrono>

#include "krylite/solver.hpp"
#include "solvers/solver_slot.hpp"

namespace krylite::KRYLITE_DEVICE {

/// One right-hand side on its way.
struct Column {
    StoppingCriterion criterion;
    double load = criterion.b().plain;  ///< the norm that its history is relative to
    bool sits_out = false;              ///< of a step of refinement that only other columns need
    std::optional<Failure> failure{};   ///< of the set-up
    std::vector<double> history{};
    Beginning beginning = Beginning::first;  ///< of its next run

    [[nodiscard]] bool takes_part() const { return !sits_out && !failure; }
    [[nodiscard]] bool is_open() const { return takes_part() && !criterion.verdict(); }
    /// Once it is no longer open.
    [[nodiscard]] Status status() const { return failure ? failure->status : *criterion.verdict(); }
};

/// Who waits for a solve, and for how long.
template <class T>
struct Caller {
    using Clock = std::chrono::steady_clock;

    const Monitor& monitor;
    const Observer<T>& observer;
    Clock::time_point start;
    double max_seconds;

    bool is_out_of_time = false;
    bool wants_to_stop = false;  ///< on this rank; the others hear of it a little later

    bool wants_more_of(const Column& column) {
        is_out_of_time = std::chrono::duration<double>(Clock::now() - start).count() > max_seconds;
        return (!monitor || monitor(int(column.history.size()) - 1, column.history.back())) && !is_out_of_time;
    }
};

/// A x = b for the caller, or A e = r for a step of refinement.
template <class T>
struct Job {
    Caller<T>& caller;
    Input<T> b;
    Vectors<T> x;
    std::vector<Column> columns{};

    Vectors<T> r{};                     ///< the residual of x, in the inner solver's memory; absent if it is stale
    std::optional<Input<T>> refined{};  ///< in a step of refinement, the x that it corrects
    Weighing weighing{};
};

template <class T>
class OuterLoop;

/// What `auto` implements, to watch the loop and to replace its inner solver. A fully named solver has none.
template <class T>
class Fallback {
public:
    Fallback() = default;
    Fallback(const Fallback&) = delete;
    Fallback& operator=(const Fallback&) = delete;
    virtual ~Fallback() = default;

    /// Fills the slot for the system's present values.
    virtual void set_up(const LinearSystem<T>& system, SolverSlot<T>& slot) = 0;
    /// A column begins anew.
    virtual void watch(int column, const StoppingCriterion& criterion) = 0;
    /// Told the method's own residual after each step. False ends the run.
    virtual bool keeps_up(int column, double residual) = 0;
    /// The iterations that a run must leave for a later attempt.
    [[nodiscard]] virtual int iterations_to_keep() const = 0;
    /// After each run. It may put another inner solver in the slot, and reopen the columns that the last one failed.
    virtual void review(OuterLoop<T>& loop, Job<T>& job, std::span<const Run> runs) = 0;

    Options::Values choices;  ///< of the present attempt
    std::vector<std::string> notes;
};

template <class T>
class OuterLoop {
public:
    /// The system must outlive this. `fallback` may be null.
    OuterLoop(const Device& owner, LinearSystem<T>& given, std::unique_ptr<Fallback<T>> chain)
        : device(owner), system(given), slot(owner, given), fallback(std::move(chain)) {}

    /// For the system's present values.
    void set_up();
    /// Makes room for exactly this many columns.
    void reserve(int columns, bool has_observer);

    /// Brings `job.r` up to date, and returns its norms.
    std::vector<Norms> recompute(Job<T>& job);
    /// Opens a column for a first run of the present inner solver.
    void open(Job<T>& job, int column, const Norms& residual);
    /// Runs until no column is open.
    void iterate(Job<T>& job);
    /// One more try for the columns that failed far from a solution. Their verdicts stand.
    void salvage(Job<T>& job);

    /// Puts the iterate with the least residual back in x.
    void restore_best(Job<T>& job, int column);
    /// Leaves in x what a column that has ended should give back, and returns the norms of its residual.
    Norms settle(Job<T>& job, int column);

    Device device;
    LinearSystem<T>& system;
    SolverSlot<T> slot;
    std::unique_ptr<Fallback<T>> fallback;
    bool has_run = false;  ///< the inner solver has, since the solve began

private:
    void run(Job<T>& job, std::span<Run> runs);
    void review(Column& column, const Run& run, const Norms& residual) const;
    bool tell_caller(Job<T>& job, int column, double residual);

    Block<T> best_;
    Block<T> iterate_;  ///< for an observer
};

}  // namespace krylite::KRYLITE_DEVICE
