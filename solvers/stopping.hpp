// The stopping rules. The stopping criterion sees only recomputed residuals.
#pragma once

#include <optional>

#include "core/option.hpp"
#include "krylite/result.hpp"
#include "solvers/krylov/progress.hpp"

namespace krylite {

enum class Precision { in_double, mixed, in_single };
constexpr Option precision_option{
    .key = "precision",
    .default_value = "double",
    .words = "double|mixed|single",
    .help = "Of the iterations; mixed is single that goes over to double by itself where single falls short"};

inline Precision precision_of(const Options& options) { return *precision_option.choice<Precision>(options); }

struct StoppingRules {
    explicit StoppingRules(const Options& options);
    static OptionTable option_table();

    /// `was_waived` says that a solve ended above the default tolerance, which a named one would not have allowed.
    [[nodiscard]] Options::Values choices(bool was_waived) const;

    bool has_named_tolerance;
    double rtol, atol;
    bool guarded;
    bool projects_rhs;
    int max_iterations;
    double max_seconds;
};

/// Of b, or of a residual.
struct Norms {
    double plain = 0;
    double weighted = 0;   ///< with each row divided by its largest entry
    double reducible = 0;  ///< without the entries that are as small as rounding lets them be
    double rounding = 0;   ///< about what rounding x alone can leave of a residual
};

/// The norms that a residual must come down to.
struct Targets {
    double plain = 0;
    double weighted = 0;
    bool yield_to_rounding = false;  ///< the plain one need not be met where rounding x leaves more
    /// They are those of a step of refinement. If rounding stops it short of them, the next step can go on.
    bool are_provisional = false;
};

/// Those of a solve.
Targets targets_for(const StoppingRules& rules, const Norms& b);

/// Whether another solver might do better.
inline bool is_setback(std::optional<Status> verdict) {
    return verdict && verdict != Status::converged && verdict != Status::cancelled &&
           verdict != Status::iteration_limit;
}

/// Follows one right-hand side through the runs of a method.
class StoppingCriterion {
public:
    /// `iterations` have been spent before.
    StoppingCriterion(const StoppingRules& rules, const Norms& b, const Targets& targets, int iterations = 0)
        : rules_(rules), b_(b), targets_(targets), iterations_(iterations) {}

    /// Judges the residual left by a run of `steps` iterations. If `last_run` is `running`, it is that of a fresh
    /// start.
    void review(const Norms& r, Stop last_run, int steps);
    /// Takes the residual of a run after the verdict, which stands.
    void review_afterwards(const Norms& r, int steps) {
        const std::optional<Status> verdict = verdict_;
        review(r, out_of_steps, steps);
        verdict_ = verdict;
    }
    /// The caller wants no more, between two runs.
    void cancel() { verdict_ = Status::cancelled; }

    /// How the solve ended, once it has.
    [[nodiscard]] std::optional<Status> verdict() const { return verdict_; }
    /// The residual norm at which the next run should stop.
    [[nodiscard]] double goal() const { return goal_; }
    [[nodiscard]] int iterations() const { return iterations_; }
    [[nodiscard]] int iterations_left() const { return rules_.max_iterations - iterations_; }
    [[nodiscard]] bool latest_is_best() const { return latest_is_best_; }
    [[nodiscard]] const Norms& latest() const { return latest_; }
    [[nodiscard]] const Norms& best() const { return best_; }
    [[nodiscard]] const Norms& b() const { return b_; }
    [[nodiscard]] double target() const { return targets_.plain; }
    /// Whether the best residual is one that rounding could explain in a matrix that is not singular.
    [[nodiscard]] bool is_near() const { return best_.plain <= 1e-4 * b_.plain; }
    /// Whether only the test of the scaled rows is still to be met.
    [[nodiscard]] bool meets_plain_test(const Norms& r) const { return r.plain <= targets_.plain; }
    /// Whether rounding in A x may be as large as the tolerance.
    [[nodiscard]] bool is_near_floor(const Norms& r) const {
        return is_finite(r.rounding) && 4 * r.rounding > target();
    }
    /// Whether the verdict must not rest on a residual that came from a plain product.
    [[nodiscard]] bool distrusts(const Norms& r) const {
        return !targets_.are_provisional && (is_near_floor(r) || fruitless_runs_ > 0);
    }
    /// Whether rounding explains what r still lacks, and the error of x may decide in its place.
    [[nodiscard]] bool is_excused(const Norms& r) const;
    [[nodiscard]] bool may_yield_to_rounding() const { return targets_.yield_to_rounding; }
    /// The relative error that x may have.
    [[nodiscard]] double error_tolerance() const;

private:
    [[nodiscard]] bool improves(const Norms& r, double factor) const;
    [[nodiscard]] bool has_met_rounding() const;
    [[nodiscard]] std::optional<Status> decide(Stop last_run) const;

    StoppingRules rules_;
    Norms b_, latest_, best_;
    Targets targets_;
    double least_reducible_ = 0;
    double goal_ = 0;
    int iterations_;
    int fruitless_runs_ = 0;
    int breakdowns_ = 0;
    bool latest_is_best_ = true;
    std::optional<Status> verdict_;
};

}  // namespace krylite
