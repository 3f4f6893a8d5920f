#include "solvers/automatic/plans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solvers/stopping.hpp"

namespace krylite {

namespace {

constexpr Option many_option{.key = "solver.many_solves",
                             .kind = Option::Kind::boolean,
                             .default_value = "false",
                             .help = "Many solves will follow, so auto may spend more on the set-up"};

bool is_open(const Options& options, std::string_view key) {
    const auto found = options.values().find(key);
    return found == options.values().end() || found->second == "auto";
}

using When = Attempt::When;

/// From this many non-zeros on, multigrid's set-up costs less than a factorisation on the host.
constexpr double middling = 5e4;
/// From this many on, such a factorisation takes seconds, so all that runs on the device comes first.
constexpr double large = 1e6;
/// Eigen's LU on one core, and the longest that auto lets it run.
constexpr double flops_per_second = 2e9, most_direct_seconds = 150;

class Strategist {
public:
    Strategist(const Traits& traits, const Options& options) : a_(traits), options_(options) {}

    std::vector<Attempt> plan() {
        if (is_open(options_, "preconditioner.type")) {
            choose_freely();
        } else {
            follow(options_.values().at("preconditioner.type"));
        }
        return distinct_attempts();
    }

private:
    [[nodiscard]] bool looks_definite() const { return a_.diagonal_has_one_sign && a_.is_hermitian(); }
    [[nodiscard]] bool is_for_many() const { return many_option.flag(options_); }
    [[nodiscard]] bool names(std::string_view method) const {
        return options_.values().contains("solver.method") && options_.values().at("solver.method") == method;
    }

    [[nodiscard]] bool names_symmetric_method() const { return names("cg") || names("fcg") || names("minres"); }

    /// What the user names can make two attempts the same.
    std::vector<Attempt> distinct_attempts() {
        std::vector<Attempt> distinct;
        for (Attempt& attempt : attempts_) {
            for (auto& [key, choice] : attempt.choices) {
                if (!is_open(options_, key)) choice = options_.values().at(key);
            }
            const auto covers = [&](const Attempt& earlier) {
                return earlier.choices == attempt.choices && attempt.when != When::if_short_of_memory;
            };
            if (std::ranges::none_of(distinct, covers)) distinct.push_back(std::move(attempt));
        }
        if (distinct.size() == 1) distinct.front().patience = 0;
        return distinct;
    }

    Attempt& add(const std::string& type, const char* method, int patience, When when = When::always) {
        return attempts_.emplace_back(Options::Values{{"preconditioner.type", type}, {"solver.method", method}},
                                      patience, when);
    }

    [[nodiscard]] Attempt multigrid(bool is_smoothed, int patience) const {
        Attempt attempt{{{"preconditioner.type", "amg"}, {"solver.method", looks_definite() ? "fcg" : "fgmres"}},
                        patience};
        if (is_smoothed) attempt.choices.emplace("preconditioner.aggregation", "smoothed");
        // Each step keeps two vectors, and smoothed aggregation needs the room.
        if (!looks_definite() && is_open(options_, "solver.method"))
            attempt.choices.emplace("solver.restart", is_smoothed && is_for_many() ? "3" : "6");
        return attempt;
    }

    /// Plain aggregation sets up several times faster. Without symmetry, though, its steps lower only the residual,
    /// which tells little of a smooth error, so they grow in number with the size: in the plane, steeply. Under strong
    /// convection it is smoothed aggregation that may fail, since its coarse levels lose their dominance.
    [[nodiscard]] std::vector<Attempt> aggregations() const {
        if (a_.has_hubs) return {multigrid(false, 100)};
        if (looks_definite()) return {multigrid(is_for_many(), 100)};
        if (is_for_many()) return {multigrid(true, 50), multigrid(false, 100)};
        if (a_.has_modes || a_.is_distributed || !is_open(options_, "preconditioner.aggregation"))
            return {multigrid(false, 100)};
        if (a_.nonzeros <= Offset{5} * a_.rows) return {multigrid(true, 70), multigrid(false, 100)};
        if (a_.nonzeros < large) return {multigrid(false, 100)};
        return {multigrid(false, 40), multigrid(true, 70)};
    }

    void add_multigrid() {
        for (Attempt& attempt : aggregations()) attempts_.push_back(std::move(attempt));
        if (!is_open(options_, "preconditioner.precision")) return;
        attempts_.push_back(multigrid(looks_definite() && is_for_many() && !a_.has_hubs, 100));
        attempts_.back().choices.emplace("preconditioner.precision", "double");
        attempts_.back().choices.erase("solver.restart");
    }

    void add_plain_if_smoothed_is_too_large() {
        const auto is_smoothed = [](const Attempt& one) { return one.choices.contains("preconditioner.aggregation"); };
        if (!is_open(options_, "preconditioner.aggregation") || std::ranges::none_of(attempts_, is_smoothed)) return;
        attempts_.push_back(multigrid(false, long_patience()));
        attempts_.back().when = When::if_short_of_memory;
    }

    /// The preconditioner is named.
    void follow(const std::string& type) {
        if (type == "amg") return add_multigrid(), add_plain_if_smoothed_is_too_large();
        if (type == "ilut" && !names_symmetric_method()) {
            if (is_open(options_, "solver.method") && looks_definite()) add(type, "cg", 0);
            return add_band_and_matched(When::always);
        }
        if (!is_open(options_, "solver.method") || (type != "lu" && looks_definite())) add(type, "cg", 0);
        if (!is_open(options_, "solver.method")) return;
        // Factors of an indefinite matrix lose too much by being made definite.
        const bool is_factored = type.starts_with("ilu") || type == "lu";
        const bool stays_definite = type == "none" || type == "jacobi" || (!is_factored && a_.diagonal_has_one_sign);
        if (stays_definite && a_.is_hermitian())
            add(type, "minres", 0, looks_definite() ? When::if_indefinite : When::always);
        add(type, type == "lu" ? "fgmres" : "gmres", 0);
    }

    void choose_freely() {
        const bool needs_definite = names("cg") || names("fcg");
        if ((needs_definite && !looks_definite()) || (names("minres") && !a_.is_hermitian())) {
            add("jacobi", "cg", 0);  // no preconditioner mends that, and the diagnosis will say so
            return;
        }
        const bool keeps_symmetry = is_open(options_, "solver.method") || names_symmetric_method();
        if (looks_definite()) {
            add_on_device("cg");
            if (keeps_symmetry) add_threshold_factors(true, When::always);
            if (needs_definite) add_direct();
            for (Attempt& attempt : attempts_) attempt.when = When::unless_indefinite;
        }
        if (!needs_definite)
            add_for_indefinite(looks_definite() && keeps_symmetry ? When::if_indefinite : When::always);
        add_plain_if_smoothed_is_too_large();
        if (looks_definite()) add("ic0", "cg", 500, When::if_short_of_memory);
        if (!a_.is_hermitian()) add("ilu0", "bicgstab", 500, When::if_short_of_memory);
        add("jacobi", short_method(), 500, When::if_short_of_memory);
    }

    [[nodiscard]] const char* short_method() const {
        return looks_definite() ? "cg" : a_.is_hermitian() ? "minres" : "bicgstab";
    }

    /// For a matrix with no zero on its diagonal.
    void add_on_device(const char* method) {
        const bool buys_multigrid = is_for_many() && a_.rows > 1000;
        // Jacobi's iterations are so cheap that multigrid's set-up pays only beyond this.
        const bool is_small = a_.nonzeros < (a_.on_gpu ? 3e6 : 5e4) && !buys_multigrid;
        const bool is_large = a_.nonzeros >= large;
        // Relaxation, on which Jacobi and multigrid rest, has little hope where the diagonal is weak.
        const bool relaxes = looks_definite() || a_.off_diagonal_weight < 4;
        // While the CPU works from its caches, an incomplete factor costs next to nothing.
        const bool factors_first = !a_.on_gpu && a_.nonzeros < 3e5 && a_.off_diagonal_weight >= 0.9 &&
                                   !buys_multigrid && !a_.has_modes && is_open(options_, "solver.method");
        if (factors_first) add(looks_definite() ? "ic0" : "ilu0", method, 120);
        if (!relaxes && !is_large) return;
        // A GPU's short steps wait for their sums, and a polynomial needs fewer of those.
        if (is_small && a_.on_gpu && a_.nonzeros > 3e5 && looks_definite()) {
            add("chebyshev", method, 100);
        } else if ((is_small && !factors_first) || a_.off_diagonal_weight < 0.9) {
            add("jacobi", method, 300);
        }
        if (is_small && a_.nonzeros < middling) return;
        if (is_large) {
            add_multigrid();
            attempts_.back().patience = long_patience();
        } else {
            attempts_.push_back(aggregations().front());
        }
        if (looks_definite() || is_large)
            add(looks_definite() ? "ic0" : "ilu0", method, is_large ? long_patience() : 100);
    }

    /// A GPU makes this many steps in less time than the host takes to factor.
    [[nodiscard]] int long_patience() const { return a_.on_gpu ? 1000 : 300; }

    void add_for_indefinite(When when) {
        const bool tries_minres =
            names("minres") ||
            (is_open(options_, "solver.method") && a_.nonzeros >= (a_.on_gpu ? middling : large) && a_.is_hermitian());
        if (tries_minres) {
            add("jacobi", "minres", 2 * long_patience(), when);
        } else if (!a_.has_zero_diagonal && !looks_definite()) {
            add_on_device("bicgstab");
        }
        add_threshold_factors(names("minres"), when);
        if (!names("minres")) add_direct();
    }

    /// Neither suits all. A mesh's matrix does best as a narrow band, and one with no such order after a matching.
    void add_band_and_matched(When when) {
        const int patience = a_.nonzeros >= large ? 150 : 60;
        add("ilut", "fgmres", patience, when)
            .choices.insert({{"preconditioner.ordering", "rcm"},
                             {"preconditioner.matching", "false"},
                             {"preconditioner.pivot_threshold", "0.1"}});
        add("ilut", "fgmres", patience, when)
            .choices.insert({{"preconditioner.ordering", "amd"}, {"preconditioner.matching", "true"}});
        if (a_.nonzeros < middling || (a_.has_zero_diagonal && !a_.is_hermitian()))
            std::swap(attempts_.rbegin()[0], attempts_.rbegin()[1]);
    }

    void add_threshold_factors(bool is_definite, When when) {
        const char* method = is_definite ? "cg" : "fgmres";
        if (is_definite) {
            add("ilut", method, 200, when);
        } else {
            add_band_and_matched(when);
        }
        add("ilut", method, is_definite ? 200 : 100, when)
            .choices.insert({{"preconditioner.drop_tolerance", "1e-06"}, {"preconditioner.fill_limit", "40"}});
    }

    /// It cannot be interrupted, so it does not start unless it should end in time.
    void add_direct() {
        const double seconds = std::min(most_direct_seconds, StoppingRules(options_).max_seconds);
        Options::Values& choices = add("lu", "fgmres", 0).choices;
        choices.emplace("preconditioner.max_flops", fmt::format("{}", flops_per_second * seconds));
        choices.emplace("preconditioner.pivot_threshold", "0.001");  // the estimate holds for pivots on the diagonal
    }

    const Traits& a_;
    const Options& options_;
    std::vector<Attempt> attempts_;
};

}  // namespace

OptionTable strategy_option_table() { return {memory_option, many_option, renewal_option}; }

std::vector<Attempt> attempts_for(const Traits& a, const Options& options) { return Strategist(a, options).plan(); }

bool Course::suits(const Attempt& attempt) const {
    if (is_short_of_memory_ != (attempt.when == When::if_short_of_memory)) return false;
    return attempt.when != (is_indefinite_ ? When::unless_indefinite : When::if_indefinite);
}

bool Course::move_on(const Setback& setback) {
    using Kind = Setback::Kind;
    if (has_gone_back_) return false;
    is_short_of_memory_ = is_short_of_memory_ || setback.kind == Kind::no_memory;
    // A multigrid cycle can be indefinite by itself.
    if (setback.kind == Kind::indefinite && choices().at("preconditioner.type") != "amg") is_indefinite_ = true;
    const bool has_run = setback.kind != Kind::no_set_up && setback.kind != Kind::no_memory;
    const double rate = setback.kind == Kind::too_slow ? setback.rate : -1;
    if (has_run && (!best_ || rate >= best_rate_)) best_ = present_, best_rate_ = rate;

    for (std::size_t next = present_ + 1; next < attempts_.size(); ++next) {
        if (!suits(attempts_[next])) continue;
        present_ = next;
        return true;
    }
    const bool is_final = has_run && (patience() == 0 || setback.kind == Kind::indefinite);
    if (is_final || !best_ || *best_ == present_) return false;
    present_ = *best_;
    has_gone_back_ = true;
    return true;
}

double ConvergenceMonitor::rate() const {
    const int steps = steps_ - patience_ / 4;
    return steps > 0 && early_ > 0 ? std::log(early_ / least_) / steps : 0;
}

// A residual may rise at first, so the first half of the patience is free. The whole way must be gone by twice it,
// but an attempt that is near the end by then gets as long again.
bool ConvergenceMonitor::keeps_up(double norm) {
    least_ = std::min(least_, norm);
    if (++steps_ == patience_ / 4) early_ = least_;
    if (2 * steps_ <= patience_ || patience_ == 0) return true;
    const double spent = double(steps_) / patience_;
    const double due = std::min((spent - 0.4) / 1.6, 0.6 + spent / 10);
    return std::log(start_ / least_) >= due * std::min(40.0, std::log(start_ / goal_));
}

}  // namespace krylite
