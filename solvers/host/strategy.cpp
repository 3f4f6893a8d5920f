#include "solvers/strategy.hpp"

#include <algorithm>
#include <cmath>

namespace krylite {

namespace {

constexpr Option many_option{.key = "solver.many_solves",
                             .kind = Option::Kind::boolean,
                             .fallback = "false",
                             .help = "Many solves will follow, so auto may spend more on the set-up"};

bool is_open(const Options& options, std::string_view key) {
    const auto found = options.values().find(key);
    return found == options.values().end() || found->second == "auto";
}

class Strategist {
public:
    Strategist(const Traits& traits, const Options& options) : a_(traits), options_(options) {}

    std::vector<Attempt> plan() {
        if (is_open(options_, "preconditioner.type")) {
            choose_freely();
        } else {
            follow(options_.values().at("preconditioner.type"));
        }
        // The last that is sure to be tried has nothing to give way to.
        std::ranges::find(attempts_.rbegin(), attempts_.rend(), false, &Attempt::is_lean)->patience = 0;
        return std::move(attempts_);
    }

private:
    [[nodiscard]] bool looks_definite() const { return a_.diagonal_has_one_sign && a_.is_hermitian(); }

    Attempt& add(const std::string& type, const char* method, int patience) {
        return attempts_.emplace_back(Options::Values{{"preconditioner.type", type}, {"solver.method", method}},
                                      patience);
    }

    void add_multigrid(int patience) {
        Attempt& attempt = add("amg", looks_definite() ? "fcg" : "fgmres", patience);
        if (!looks_definite()) attempt.choices.emplace("solver.restart", "6");  // each step keeps two vectors
        if (many_option.flag(options_) && looks_definite())
            attempt.choices.emplace("preconditioner.aggregation", "smoothed");
        if (!is_open(options_, "preconditioner.precision")) return;
        attempts_.push_back(attempts_.back());
        attempts_.back().choices.emplace("preconditioner.precision", "double");
        attempts_.back().choices.erase("solver.restart");
    }

    /// The preconditioner is named.
    void follow(const std::string& type) {
        if (type == "amg") return add_multigrid(100);
        if (!is_open(options_, "solver.method") || looks_definite()) add(type, "cg", 0);
        if (is_open(options_, "solver.method")) add(type, "gmres", 0);
    }

    void choose_freely() {
        // Jacobi's iterations are so cheap that multigrid's set-up pays only beyond this.
        const bool is_small = a_.nonzeros < (a_.on_gpu ? 3e6 : 5e4) && !(many_option.flag(options_) && a_.rows > 1000);
        const char* short_method = looks_definite() ? "cg" : "bicgstab";
        if (is_small || a_.off_diagonal_weight < 0.9) add("jacobi", short_method, 300);
        if (!a_.has_zero_diagonal) add_multigrid(100);
        add("ilu0", "gmres", 300);
        add("jacobi", short_method, 0).is_lean = true;
    }

    const Traits& a_;
    const Options& options_;
    std::vector<Attempt> attempts_;
};

}  // namespace

OptionTable strategy_option_table() { return {memory_option, many_option, renewal_option}; }

std::vector<Attempt> attempts_for(const Traits& a, const Options& options) { return Strategist(a, options).plan(); }

// A residual may rise at first, so the first half of the patience is free. The whole way must be gone by twice it.
bool Pace::keeps_up(double norm) {
    least_ = std::min(least_, norm);
    if (2 * ++steps_ <= patience_ || patience_ == 0) return true;
    const double due = (double(steps_) / patience_ - 0.4) / 1.6;
    return std::log(start_ / least_) >= due * std::min(40.0, std::log(start_ / goal_));
}

}  // namespace krylite
