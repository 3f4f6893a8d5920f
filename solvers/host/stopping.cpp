#include "solvers/stopping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace krylite {

namespace {

constexpr Option rtol_option{.key = "solver.rtol",
                             .kind = Option::Kind::real,
                             .default_value = "1e-8",
                             .words = "auto",
                             .high = 1,
                             .help =
                                 "Stop when ||b - A x|| is at most this times ||b||. Left out or auto, it is 1e-8 "
                                 "(1e-5 in single precision), and yields where rounding leaves more but x is right"};
constexpr Option atol_option{.key = "solver.atol",
                             .kind = Option::Kind::real,
                             .default_value = "0",
                             .help = "Or stop when ||b - A x|| is at most this"};
constexpr Option stop_option{.key = "solver.stop",
                             .default_value = "guarded",
                             .words = "guarded|plain",
                             .help =
                                 "guarded also asks that x is right to five digits, or to fewer under a looser "
                                 "tolerance; plain tests only the residual"};
constexpr Option limit_option{.key = "solver.max_iterations",
                              .kind = Option::Kind::integer,
                              .default_value = "10000",
                              .high = 2147483647,
                              .help = "Give up after this many iterations"};

constexpr Option seconds_option{.key = "solver.max_seconds",
                                .kind = Option::Kind::real,
                                .default_value = "none",
                                .words = "none",
                                .help = "Give up when a solve has taken this long"};
constexpr Option project_option{
    .key = "solver.project_rhs",
    .kind = Option::Kind::boolean,
    .default_value = "false",
    .help = "For a singular matrix, take out the part of b that no x can meet, as pressure solves need"};

constexpr int most_fruitless_runs = 5;
constexpr int most_breakdowns = 50;

/// The error that x may have at the default tolerance, and at all tighter ones. It grows in step with a looser one.
constexpr double five_digits = 1e-5, default_rtol = 1e-8;

double default_rtol_in(Precision precision) { return precision == Precision::in_single ? 1e-5 : default_rtol; }

}  // namespace

StoppingRules::StoppingRules(const Options& options)
    : has_named_tolerance(rtol_option.real(options, -1) >= 0 && rtol_option.is_set(options)),
      rtol(has_named_tolerance ? rtol_option.real(options) : default_rtol_in(precision_of(options))),
      atol(atol_option.real(options)),
      guarded(stop_option.is(options, "guarded")),
      projects_rhs(project_option.flag(options)),
      max_iterations(limit_option.integer(options)),
      max_seconds(seconds_option.real(options, std::numeric_limits<double>::infinity())) {}

Options::Values StoppingRules::choices(bool was_waived) const {
    return {{std::string(rtol_option.key), was_waived ? "auto" : fmt::format("{}", rtol)}};
}

OptionTable StoppingRules::option_table() {
    return {rtol_option, atol_option, stop_option, limit_option, seconds_option, project_option};
}

Targets targets_for(const StoppingRules& rules, const Norms& b) {
    const double plain = std::max(rules.rtol * b.plain, rules.atol);
    if (!rules.guarded || b.plain == 0) return {.plain = plain, .weighted = std::numeric_limits<double>::infinity()};
    return {.plain = plain,
            .weighted = 10 * (plain / b.plain) * b.weighted,
            .yield_to_rounding = !rules.has_named_tolerance && rules.atol == 0};
}

double StoppingCriterion::error_tolerance() const {
    const double tolerance = five_digits * std::max(1.0, targets_.plain / b_.plain / default_rtol);
    return tolerance < 0.999 ? tolerance : std::numeric_limits<double>::max();
}

bool StoppingCriterion::is_excused(const Norms& r) const {
    return r.plain <= r.rounding && (targets_.yield_to_rounding || (rules_.guarded && meets_plain_test(r)));
}

bool StoppingCriterion::improves(const Norms& r, double factor) const {
    if (meets_plain_test(r) != meets_plain_test(best_)) return meets_plain_test(r);
    return meets_plain_test(r) ? r.weighted < factor * best_.weighted : r.plain < factor * best_.plain;
}

void StoppingCriterion::review(const Norms& r, Stop last_run, int steps) {
    const bool is_guess = last_run == running;
    // A run that claims its goal must show a clear gain. A cycle of GMRES may crawl.
    const double factor = last_run == goal_reached ? 0.7 : 0.9999;
    const bool gained = is_guess || improves(r, factor) || r.reducible < factor * least_reducible_;
    // CG's residual may rise for a while, so a routine check does not count as stagnation.
    fruitless_runs_ = gained ? 0 : fruitless_runs_ + (last_run == check_due ? 0 : 1);
    breakdowns_ = is_guess ? 0 : breakdowns_ + (last_run == broke_down ? 1 : 0);
    iterations_ += steps;
    least_reducible_ = is_guess ? r.reducible : std::min(least_reducible_, r.reducible);
    latest_ = r;
    latest_is_best_ = is_guess || improves(r, 1);
    if (latest_is_best_) best_ = r;
    verdict_ = decide(last_run);

    if (meets_plain_test(r)) {
        goal_ = r.reducible * (targets_.weighted / r.weighted) / 2;
    } else {
        goal_ = last_run == goal_reached || r.reducible <= target() ? std::min(target(), r.reducible / 2) : target();
    }
}

bool StoppingCriterion::has_met_rounding() const {
    if (targets_.are_provisional) return fruitless_runs_ >= 1 && latest_.weighted <= 4 * latest_.rounding;
    // Just above the floor a restart may still get there. Far from a solution, a huge x raises the floor by itself.
    const bool is_out_of_reach = fruitless_runs_ >= 2 || latest_.rounding > 1e3 * target();
    const bool is_close = latest_.plain <= 1e-4 * b_.plain || latest_.weighted <= 1e-4 * b_.weighted;
    return is_excused(latest_) && is_out_of_reach && is_close;
}

std::optional<Status> StoppingCriterion::decide(Stop last_run) const {
    if (!is_finite(latest_.plain)) return Status::diverged;
    if (meets_plain_test(latest_) && latest_.weighted <= targets_.weighted) return Status::converged;
    if (last_run == interrupted) return Status::cancelled;
    if (has_met_rounding()) return Status::converged;
    if (last_run == indefinite) return Status::not_definite;
    if (last_run == blew_up) return Status::diverged;
    if (iterations_left() <= 0) return Status::iteration_limit;
    if (latest_.reducible == 0) return Status::rounding_limit;
    if (breakdowns_ > most_breakdowns) return Status::breakdown;
    if (fruitless_runs_ < most_fruitless_runs) return std::nullopt;
    if (last_run == goal_reached) return Status::rounding_limit;
    return last_run == broke_down ? Status::breakdown : Status::stagnated;
}

}  // namespace krylite
