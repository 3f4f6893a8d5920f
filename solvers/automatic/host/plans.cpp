#include "solvers/automatic/plans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solvers/stopping.hpp"

namespace krylite {

namespace {

using When = Attempt::When;
using Type = PreconditionerType;
using Method = MethodType;

/// LU cannot be interrupted, so auto does not start one that should take longer.
constexpr double most_direct_seconds = 150;

bool is_open(const Options& options, std::string_view key) {
    const std::string* value = Scope(options).find(key);
    return value == nullptr || *value == "auto";
}

bool needs_symmetry(std::optional<Method> method) {
    return method == Method::cg || method == Method::fcg || method == Method::minres;
}

class Planner {
public:
    Planner(const Situation& situation, const Options& options) : a_(situation), options_(options) {}

    std::vector<Attempt> plan() {
        if (named_type_) {
            fit_to(*named_type_);
        } else {
            choose_freely();
        }
        return distinct_attempts();
    }

private:
    [[nodiscard]] bool looks_definite() const { return a_.diagonal_has_one_sign && a_.is_hermitian(); }
    /// The same, and a named preconditioner does not spoil it.
    [[nodiscard]] bool suits_cg() const { return a_.named.definite != Definite::never && looks_definite(); }
    [[nodiscard]] bool names_cg() const { return named_method_ == Method::cg || named_method_ == Method::fcg; }
    [[nodiscard]] bool is_large() const { return double(a_.nonzeros) >= host_factors::slow_from; }
    /// With five entries a row there is no third dimension, so the coarse levels are many for the size.
    [[nodiscard]] bool has_planar_stencil() const { return a_.nonzeros <= 5 * a_.rows; }

    /// What the user names can make two attempts the same.
    std::vector<Attempt> distinct_attempts() {
        std::vector<Attempt> distinct;
        for (Attempt& attempt : attempts_) {
            attempt.method = named_method_.value_or(attempt.method);
            if (attempt.coarsening && named_coarsening_) attempt.coarsening = named_coarsening_;
            for (auto& [key, choice] : attempt.tuning) {
                if (!is_open(options_, key)) choice = options_.values().at(key);
            }
            const auto covers = [&](const Attempt& earlier) {
                return attempt.when != When::if_short_of_memory && earlier.settings() == attempt.settings();
            };
            if (std::ranges::none_of(distinct, covers)) distinct.push_back(std::move(attempt));
        }
        if (distinct.size() == 1) distinct.front().patience = 0;
        return distinct;
    }

    Attempt& add(Type type, Method method, int patience, When when = When::always) {
        attempts_.push_back({.preconditioner = type, .method = method, .patience = patience, .when = when});
        return attempts_.back();
    }

    [[nodiscard]] Attempt multigrid(bool is_smoothed, int patience) const {
        Attempt attempt{
            .preconditioner = Type::amg, .method = suits_cg() ? Method::fcg : Method::fgmres, .patience = patience};
        if (is_smoothed) attempt.coarsening = CoarseningType::smoothed;
        // Each step keeps two vectors, and smoothed aggregation needs the room.
        if (!suits_cg() && !named_method_)
            attempt.tuning.emplace("solver.restart", is_smoothed && is_for_many_ ? "3" : "6");
        return attempt;
    }

    /// Plain aggregation sets up several times faster. Without symmetry, though, its steps lower only the residual,
    /// which tells little of a smooth error, so they grow in number with the size: in the plane, steeply. Under strong
    /// convection it is smoothed aggregation that may fail, since its coarse levels lose their dominance.
    [[nodiscard]] std::vector<Attempt> aggregations() const {
        if (a_.has_hubs) return {multigrid(false, 100)};
        // With the modes it is smoothed already, and nothing that follows is stronger.
        if (looks_definite()) return {multigrid(is_for_many_, a_.has_near_null_space ? a_.machine.long_patience : 100)};
        // Smoothing a transfer is a step of point Jacobi, which diverges on coupled flow.
        if (a_.is_coupled_flow()) return {multigrid(false, 100)};
        if (is_for_many_) return {multigrid(true, 50), multigrid(false, 100)};
        if (a_.has_near_null_space || a_.is_distributed || named_coarsening_) return {multigrid(false, 100)};
        if (has_planar_stencil()) return {multigrid(true, 70), multigrid(false, 100)};
        if (!is_large()) return {multigrid(false, 100)};
        return {multigrid(false, 40), multigrid(true, 70)};
    }

    void add_multigrid() {
        for (Attempt& attempt : aggregations()) attempts_.push_back(std::move(attempt));
        if (!is_open(options_, "preconditioner.precision")) return;
        // Either the coarsening was too weak or its precision too low, and a second set-up should mend both.
        attempts_.push_back(multigrid(looks_definite() && !a_.has_hubs && !a_.is_distributed, 100));
        attempts_.back().tuning = {{"preconditioner.precision", "double"}};
    }

    void add_plain_if_smoothed_is_too_large() {
        const auto is_smoothed = [](const Attempt& attempt) { return attempt.coarsening == CoarseningType::smoothed; };
        if (named_coarsening_ || std::ranges::none_of(attempts_, is_smoothed)) return;
        attempts_.push_back(multigrid(false, a_.machine.long_patience));
        attempts_.back().coarsening = CoarseningType::plain;
        attempts_.back().when = When::if_short_of_memory;
    }

    /// The preconditioner is named.
    void fit_to(Type type) {
        if (type == Type::amg) {
            add_multigrid();
            add_plain_if_smoothed_is_too_large();
            return;
        }
        if (type == Type::ilut && !needs_symmetry(named_method_)) {
            if (!named_method_ && looks_definite()) add(type, Method::cg, 0);
            add_band_and_matched(When::always);
            return;
        }
        if (named_method_) {
            add(type, *named_method_, 0);
            return;
        }
        const PreconditionerTraits& m = a_.named;
        const bool is_flexible = m.varies || m.is_direct;
        if (!m.is_direct && suits_cg()) add(type, is_flexible ? Method::fcg : Method::cg, 0);
        const bool stays_definite =
            m.definite == Definite::always || (m.definite == Definite::if_diagonal_is && a_.diagonal_has_one_sign);
        if (stays_definite && !is_flexible && a_.is_hermitian())
            add(type, Method::minres, 0, looks_definite() ? When::if_indefinite : When::always);
        add(type, is_flexible ? Method::fgmres : Method::gmres, 0);
    }

    void choose_freely() {
        if ((names_cg() && !looks_definite()) || (named_method_ == Method::minres && !a_.is_hermitian())) {
            add(Type::jacobi, Method::cg, 0);  // no preconditioner mends that, and the diagnosis will say so
            return;
        }
        const bool keeps_symmetry = !named_method_ || needs_symmetry(named_method_);
        if (looks_definite()) {
            add_on_device(Method::cg);
            if (keeps_symmetry) add_threshold_factors(true, When::always);
            if (names_cg()) add_direct();
            for (Attempt& attempt : attempts_) attempt.when = When::unless_indefinite;
        }
        if (!names_cg()) add_for_indefinite(looks_definite() && keeps_symmetry ? When::if_indefinite : When::always);
        add_lean_choices();
    }

    void add_lean_choices() {
        add_plain_if_smoothed_is_too_large();
        if (looks_definite()) add(Type::ic0, Method::cg, 500, When::if_short_of_memory);
        if (!a_.is_hermitian()) add(Type::ilu0, Method::bicgstab, 500, When::if_short_of_memory);
        const Method if_indefinite = a_.is_hermitian() ? Method::minres : Method::bicgstab;
        add(Type::jacobi, looks_definite() ? Method::cg : if_indefinite, 500, When::if_short_of_memory);
    }

    /// For a matrix with no zero on its diagonal.
    void add_on_device(Method method) {
        const Machine& machine = a_.machine;
        const auto nonzeros = double(a_.nonzeros);
        const Type incomplete = looks_definite() ? Type::ic0 : Type::ilu0;
        const bool buys_multigrid = is_for_many_ && a_.rows > 1000;
        const bool is_small = nonzeros < machine.multigrid_from && !buys_multigrid;
        const bool is_strongly_dominant = a_.off_diagonal_weight < 0.9;
        const bool factors_first = nonzeros < machine.ilu0_below && !is_strongly_dominant && !buys_multigrid &&
                                   !a_.has_near_null_space && !named_method_;
        if (factors_first) add(incomplete, method, 120);
        // Relaxation, on which Jacobi and multigrid rest, has little hope where the diagonal is weak.
        const bool relaxes = looks_definite() || a_.off_diagonal_weight < 4;
        if (!relaxes && !is_large()) return;
        // Coupled flow is mostly transport, on which a coarse level gains less than it costs.
        if (is_large() && !is_strongly_dominant && a_.is_coupled_flow()) add(Type::dilu, method, 80);
        if (is_small && nonzeros > machine.chebyshev_from && looks_definite()) {
            add(Type::chebyshev, method, 100);
        } else if ((is_small && !factors_first) || is_strongly_dominant) {
            add(Type::jacobi, method, 300);
        }
        if (is_small && nonzeros < host_factors::costly_from) return;
        if (is_large()) {
            add_multigrid();
            attempts_.back().patience = machine.long_patience;
            add(incomplete, method, machine.long_patience);
        } else {
            attempts_.push_back(aggregations().front());
            if (looks_definite()) add(incomplete, method, 100);
        }
    }

    void add_for_indefinite(When when) {
        const bool names_minres = named_method_ == Method::minres;
        const bool suits_minres = !named_method_ && double(a_.nonzeros) >= a_.machine.minres_from && a_.is_hermitian();
        if (names_minres || suits_minres) {
            add(Type::jacobi, Method::minres, 2 * a_.machine.long_patience, when);
        } else if (!a_.has_zero_diagonal && !looks_definite()) {
            add_on_device(Method::bicgstab);
        }
        add_threshold_factors(names_minres, when);
        if (!names_minres) add_direct();
    }

    /// Neither suits all. A mesh's matrix does best as a narrow band, and one with no such order after a matching.
    void add_band_and_matched(When when) {
        Options::Values first{{"preconditioner.ordering", "rcm"},
                              {"preconditioner.matching", "false"},
                              {"preconditioner.pivot_threshold", "0.1"}};
        Options::Values second{{"preconditioner.ordering", "amd"}, {"preconditioner.matching", "true"}};
        const bool needs_matching = a_.has_zero_diagonal && !a_.is_hermitian();
        if (double(a_.nonzeros) < host_factors::costly_from || needs_matching) std::swap(first, second);
        const int patience = is_large() ? 150 : 60;
        add(Type::ilut, Method::fgmres, patience, when).tuning = first;
        add(Type::ilut, Method::fgmres, patience, when).tuning = second;
    }

    void add_threshold_factors(bool is_definite, When when) {
        const Method method = is_definite ? Method::cg : Method::fgmres;
        if (is_definite) {
            add(Type::ilut, method, 200, when);
        } else {
            add_band_and_matched(when);
        }
        Attempt& with_more_fill = add(Type::ilut, method, is_definite ? 200 : 100, when);
        with_more_fill.tuning = {{"preconditioner.drop_tolerance", "1e-06"}, {"preconditioner.fill_limit", "40"}};
    }

    void add_direct() {
        const double seconds = std::min(most_direct_seconds, StoppingRules(options_).max_seconds);
        // The count of operations holds for pivots on the diagonal, so those are preferred.
        add(Type::lu, Method::fgmres, 0).tuning = {
            {"preconditioner.max_flops", fmt::format("{}", host_factors::lu_flops_per_second * seconds)},
            {"preconditioner.pivot_threshold", "0.001"}};
    }

    const Situation& a_;
    const Options& options_;
    std::optional<Type> named_type_ = type_option.choice<Type>(preconditioner_scope(options_));
    std::optional<Method> named_method_ = method_option.choice<Method>(solver_scope(options_));
    std::optional<CoarseningType> named_coarsening_ =
        aggregation_option.choice<CoarseningType>(preconditioner_scope(options_));
    bool is_for_many_ = many_solves_option.flag(options_);
    std::vector<Attempt> attempts_;
};

}  // namespace

bool is_fully_named(const Options& options) {
    const std::optional<Type> type = type_option.choice<Type>(preconditioner_scope(options));
    if (!type || method_option.is_auto(solver_scope(options)) || precision_of(options) == Precision::mixed)
        return false;
    if (type == Type::amg)
        return !is_open(options, "preconditioner.aggregation") && !is_open(options, "preconditioner.precision");
    if (type != Type::ilut || needs_symmetry(method_option.choice<Method>(solver_scope(options)))) return true;
    return !is_open(options, "preconditioner.ordering") && !is_open(options, "preconditioner.matching") &&
           !is_open(options, "preconditioner.pivot_threshold");
}

Options::Values Attempt::settings() const {
    Options::Values all = tuning;
    all.emplace("preconditioner.type", type_option.word_for(preconditioner));
    all.emplace("solver.method", method_option.word_for(method));
    if (coarsening) all.emplace("preconditioner.aggregation", aggregation_option.word_for(*coarsening));
    return all;
}

std::vector<Attempt> attempts_for(const Situation& situation, const Options& options) {
    return Planner(situation, options).plan();
}

bool Plan::suits(const Attempt& attempt) const {
    if (is_short_of_memory_ != (attempt.when == When::if_short_of_memory)) return false;
    return attempt.when != (is_indefinite_ ? When::unless_indefinite : When::if_indefinite);
}

bool Plan::move_on(const Setback& setback) {
    using Kind = Setback::Kind;
    if (has_gone_back_) return false;
    is_short_of_memory_ = is_short_of_memory_ || setback.kind == Kind::no_memory;
    // A multigrid cycle can be indefinite by itself.
    if (setback.kind == Kind::indefinite && present().preconditioner != Type::amg) is_indefinite_ = true;
    const bool has_run = setback.kind != Kind::no_set_up && setback.kind != Kind::no_memory;
    const double rate = setback.kind == Kind::too_slow ? setback.rate : -1;
    if (has_run && (!best_ || rate >= best_rate_)) {
        best_ = present_;
        best_rate_ = rate;
    }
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
    ++steps_;
    if (steps_ == patience_ / 4) early_ = least_;
    if (2 * steps_ <= patience_ || patience_ == 0) return true;
    const double spent = double(steps_) / patience_;
    const double due = std::min((spent - 0.4) / 1.6, 0.6 + spent / 10);
    return std::log(start_ / least_) >= due * std::min(40.0, std::log(start_ / goal_));
}

}  // namespace krylite
