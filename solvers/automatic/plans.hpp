// What `auto` tries, in which order, and when it gives up on one attempt for the next. None of it needs a device.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "krylite/csr.hpp"
#include "precond/multigrid/coarsening_types.hpp"
#include "precond/types.hpp"
#include "solvers/automatic/machine.hpp"
#include "solvers/krylov/method_types.hpp"

namespace krylite {

constexpr Option many_solves_option{.key = "solver.many_solves",
                                    .kind = Option::Kind::boolean,
                                    .default_value = "false",
                                    .help = "Many solves will follow, so auto may spend more on the set-up"};

/// Whether the options leave nothing to try in turn.
bool is_fully_named(const Options& options);

/// What the plan is made from.
struct Situation {
    Machine machine;
    Offset rows = 0;
    Offset nonzeros = 0;
    bool has_hubs = false;  ///< which would fill the coarse levels of smoothed aggregation
    bool is_distributed = false;
    bool has_zero_diagonal = false;
    bool diagonal_has_one_sign = true;
    double off_diagonal_weight = 1;  ///< at most 1 for a diagonally dominant matrix
    bool has_near_null_space = false;
    std::function<bool()> is_hermitian{};  ///< it costs a pass over the matrix
    std::function<bool()> is_coupled_flow = [] { return false; };
    PreconditionerTraits named{};  ///< of the preconditioner that the options name, if they do
};

struct Attempt {
    enum class When { always, unless_indefinite, if_indefinite, if_short_of_memory };

    PreconditionerType preconditioner;
    MethodType method;
    int patience = 0;  ///< about how many iterations it should need; 0 lets it run to the end
    When when = When::always;
    std::optional<CoarseningType> coarsening{};  ///< if it is not left to multigrid
    Options::Values tuning{};                    ///< further keys, which fill in only what the user left open

    /// All of it, as the keys of a configuration.
    [[nodiscard]] Options::Values settings() const;
    bool operator==(const Attempt&) const = default;
};

std::vector<Attempt> attempts_for(const Situation& situation, const Options& options);

/// Why an attempt is given up.
struct Setback {
    enum class Kind { too_slow, stalled, indefinite, no_set_up, no_memory };

    Kind kind;
    std::string text{};
    double rate = 0;  ///< of one that was too slow
};

/// The way through a list of attempts. If the list runs out, it goes back to the one that gained fastest.
class Plan {
public:
    Plan() = default;
    explicit Plan(std::vector<Attempt> attempts) : attempts_(std::move(attempts)) {}

    /// False if there is nothing better than the present attempt.
    bool move_on(const Setback& setback);

    [[nodiscard]] const std::vector<Attempt>& attempts() const { return attempts_; }
    [[nodiscard]] const Attempt& present() const { return attempts_[present_]; }
    [[nodiscard]] int patience() const { return has_gone_back_ ? 0 : present().patience; }
    [[nodiscard]] bool has_gone_back() const { return has_gone_back_; }
    [[nodiscard]] bool is_short_of_memory() const { return is_short_of_memory_; }

private:
    [[nodiscard]] bool suits(const Attempt& attempt) const;

    std::vector<Attempt> attempts_;
    std::size_t present_ = 0;
    std::optional<std::size_t> best_;  ///< of those that ran
    double best_rate_ = 0;             ///< negative if it stalled
    bool is_indefinite_ = false;
    bool is_short_of_memory_ = false;
    bool has_gone_back_ = false;
};

/// Tells from the method's own residuals whether an attempt falls too far behind.
class ConvergenceMonitor {
public:
    ConvergenceMonitor() = default;
    ConvergenceMonitor(double norm, double goal, int patience)
        : start_(norm), least_(norm), goal_(goal), patience_(patience) {}

    /// Takes the residual norm after one more step.
    bool keeps_up(double norm);
    /// The logarithm of the gain in a step, without the easy gains at the start.
    [[nodiscard]] double rate() const;

private:
    double start_ = 0, least_ = 0, goal_ = 0;
    double early_ = 0;  ///< the least norm after a quarter of the patience
    int patience_ = 0;
    int steps_ = 0;
};

}  // namespace krylite
