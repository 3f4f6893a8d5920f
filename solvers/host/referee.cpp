#include "solvers/referee.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace krylite {

namespace {

constexpr Option rtol_option{
    .key = "solver.rtol",
    .kind = Option::Kind::real,
    .fallback = "1e-8",
    .high = 1,
    .help = "Stop when ||b - A x|| is at most this times ||b||; 1e-5 by default in single precision"};
constexpr Option atol_option{.key = "solver.atol",
                             .kind = Option::Kind::real,
                             .fallback = "0",
                             .help = "Or stop when ||b - A x|| is at most this"};
constexpr Option stop_option{
    .key = "solver.stop",
    .fallback = "guarded",
    .words = "guarded|plain",
    .help = "guarded also asks for ten times the tolerance with each row divided by its largest entry"};
constexpr Option limit_option{.key = "solver.max_iterations",
                              .kind = Option::Kind::integer,
                              .fallback = "10000",
                              .high = 2147483647,
                              .help = "Give up after this many iterations"};

constexpr Option seconds_option{.key = "solver.max_seconds",
                                .kind = Option::Kind::real,
                                .fallback = "none",
                                .words = "none",
                                .help = "Give up when a solve has taken this long"};
constexpr Option project_option{
    .key = "solver.project_rhs",
    .kind = Option::Kind::boolean,
    .fallback = "false",
    .help = "For a singular matrix, take out the part of b that no x can meet, as pressure solves need"};

constexpr int most_fruitless_runs = 5;
constexpr int most_breakdowns = 50;

}  // namespace

StoppingRules::StoppingRules(const Options& options)
    : rtol(precision_option.is(options, "single") && !rtol_option.is_set(options) ? 1e-5 : rtol_option.real(options)),
      atol(atol_option.real(options)),
      guarded(stop_option.is(options, "guarded")),
      projects_rhs(project_option.flag(options)),
      max_iterations(limit_option.integer(options)),
      max_seconds(seconds_option.real(options, std::numeric_limits<double>::infinity())) {}

Options::Values StoppingRules::choices() const { return {{std::string(rtol_option.key), fmt::format("{}", rtol)}}; }

OptionTable StoppingRules::option_table() {
    return {rtol_option, atol_option, stop_option, limit_option, seconds_option, project_option};
}

Referee::Referee(const StoppingRules& rules, const Norms& b)
    : rules_(rules),
      b_(b),
      target_(std::max(rules.rtol * b.plain, rules.atol)),
      weighted_target_(rules.guarded && b.plain > 0 ? 10 * (target_ / b.plain) * b.weighted
                                                    : std::numeric_limits<double>::infinity()) {}

bool Referee::improves(const Norms& r, double factor) const {
    if (meets_plain_test(r) != meets_plain_test(best_)) return meets_plain_test(r);
    return meets_plain_test(r) ? r.weighted < factor * best_.weighted : r.plain < factor * best_.plain;
}

void Referee::review(const Norms& r, Stop last_run, int steps) {
    const bool is_guess = last_run == running;
    // A run that claims its goal must show a clear gain. A cycle of GMRES may crawl.
    const double factor = last_run == goal_reached ? 0.7 : 0.9999;
    const bool gained = is_guess || improves(r, factor) || r.reducible < factor * least_reducible_;
    // A check that bore the method out only interrupted it, perhaps on a hump.
    fruitless_runs_ = gained ? 0 : fruitless_runs_ + (last_run == check_due ? 0 : 1);
    breakdowns_ = is_guess ? 0 : breakdowns_ + (last_run == broke_down ? 1 : 0);
    iterations_ += steps;
    least_reducible_ = is_guess ? r.reducible : std::min(least_reducible_, r.reducible);
    latest_ = r;
    latest_is_best_ = is_guess || improves(r, 1);
    if (latest_is_best_) best_ = r;
    verdict_ = decide(last_run);

    if (meets_plain_test(r)) {
        goal_ = r.reducible * (weighted_target_ / r.weighted) / 2;
    } else {
        goal_ = last_run == goal_reached || r.reducible <= target_ ? std::min(target_, r.reducible / 2) : target_;
    }
}

std::optional<Status> Referee::decide(Stop last_run) const {
    if (!is_finite(latest_.plain)) return Status::diverged;
    if (meets_plain_test(latest_) && latest_.weighted <= weighted_target_) return Status::converged;
    if (last_run == interrupted) return Status::cancelled;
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
