// What `auto` tries, in which order, and when it gives up on one try for the next.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/option.hpp"
#include "krylite/csr.hpp"

namespace krylite {

constexpr Option memory_option{
    .key = "solver.max_bytes",
    .kind = Option::Kind::real,
    .fallback = "none",
    .words = "none",
    .high = 1e18,
    .help = "The most device memory to hold, the matrix included; auto takes leaner choices to keep within it"};
constexpr Option renewal_option{.key = "preconditioner.update",
                                .fallback = "auto",
                                .words = "auto|keep|refresh|rebuild",
                                .help =
                                    "What update_values does with the preconditioner; auto refreshes its numbers, and "
                                    "rebuilds it once the iterations have grown"};

OptionTable strategy_option_table();

/// What the choice is made from.
struct Traits {
    Index rows;
    Offset nonzeros;
    bool on_gpu;
    bool has_zero_diagonal;
    bool diagonal_has_one_sign;
    double off_diagonal_weight;          ///< at most 1 for a diagonally dominant matrix
    std::function<bool()> is_hermitian;  ///< it costs a pass over the matrix
};

struct Attempt {
    /// At least a method and a preconditioner. They fill in only what the user left open.
    Options::Values choices;
    int patience = 0;      ///< about how many iterations it should need; 0 lets it run to the end
    bool is_lean = false;  ///< it is tried only after another ran out of memory

    bool operator==(const Attempt&) const = default;
};

std::vector<Attempt> attempts_for(const Traits& a, const Options& options);

/// Tells from the method's own residuals whether an attempt falls too far behind.
class Pace {
public:
    Pace() = default;
    Pace(double norm, double goal, int patience) : start_(norm), least_(norm), goal_(goal), patience_(patience) {}

    /// Takes the residual norm after one more step.
    bool keeps_up(double norm);

private:
    double start_ = 0, least_ = 0, goal_ = 0;
    int patience_ = 0;
    int steps_ = 0;
};

}  // namespace krylite
