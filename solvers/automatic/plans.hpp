// What `auto` tries, in which order, and when it gives up on one try for the next.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/option.hpp"
#include "krylite/csr.hpp"

namespace krylite {

constexpr Option memory_option{
    .key = "solver.max_bytes",
    .kind = Option::Kind::real,
    .default_value = "none",
    .words = "none",
    .high = 1e18,
    .help = "The most device memory to hold, the matrix included; auto takes leaner choices to keep within it"};
constexpr Option renewal_option{.key = "preconditioner.update",
                                .default_value = "auto",
                                .words = "auto|keep|refresh|rebuild",
                                .help =
                                    "What update_values does with the preconditioner; auto refreshes its numbers, and "
                                    "rebuilds it once the iterations have grown"};

OptionTable strategy_option_table();

/// What the choice is made from.
struct Traits {
    Index rows;
    Offset nonzeros;
    bool has_hubs;  ///< which would fill the coarse levels of smoothed aggregation
    bool on_gpu;
    bool is_distributed;  ///< over several ranks
    bool has_zero_diagonal;
    bool diagonal_has_one_sign;
    double off_diagonal_weight;          ///< at most 1 for a diagonally dominant matrix
    bool has_modes;                      ///< a near-null space is given
    std::function<bool()> is_hermitian;  ///< it costs a pass over the matrix
};

struct Attempt {
    enum class When { always, unless_indefinite, if_indefinite, if_short_of_memory };

    /// At least a method and a preconditioner. They fill in only what the user left open.
    Options::Values choices;
    int patience = 0;  ///< about how many iterations it should need; 0 lets it run to the end
    When when = When::always;

    bool operator==(const Attempt&) const = default;
};

std::vector<Attempt> attempts_for(const Traits& a, const Options& options);

/// Why an attempt is given up.
struct Setback {
    enum class Kind { too_slow, stalled, indefinite, no_set_up, no_memory };

    Kind kind;
    std::string text;
    double rate = 0;  ///< of one that was too slow
};

/// The way through a list of attempts. If the list runs out, it goes back to the one that gained fastest.
class Course {
public:
    Course() = default;
    explicit Course(std::vector<Attempt> attempts) : attempts_(std::move(attempts)) {}

    /// False if there is nothing better than the present attempt.
    bool move_on(const Setback& setback);

    [[nodiscard]] const std::vector<Attempt>& attempts() const { return attempts_; }
    [[nodiscard]] const Options::Values& choices() const { return attempts_[present_].choices; }
    [[nodiscard]] int patience() const { return has_gone_back_ ? 0 : attempts_[present_].patience; }
    [[nodiscard]] bool has_gone_back() const { return has_gone_back_; }
    [[nodiscard]] bool is_short_of_memory() const { return is_short_of_memory_; }

private:
    [[nodiscard]] bool suits(const Attempt& attempt) const;

    std::vector<Attempt> attempts_;
    std::size_t present_ = 0;
    std::optional<std::size_t> best_;  ///< of those that ran
    double best_rate_ = 0;             ///< negative if it stalled
    bool is_indefinite_ = false, is_short_of_memory_ = false, has_gone_back_ = false;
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
