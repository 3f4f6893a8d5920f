#include "solvers/error_check.hpp"

#include <algorithm>
#include <cfloat>

namespace krylite {

namespace {

/// What is assumed of a system that shows nothing worse. Multigrid leaves no more of a smooth error than of any other,
/// so its residual hides less.
constexpr double usual_condition = 1e4, usual_condition_under_multigrid = 1e2;
/// A stiff part also spreads its residual over its rows, and its surroundings take the error up over some distance.
constexpr double spread_of_stiff_part = 1e2;
constexpr double largest_condition = 1e17;

constexpr double least_fall = 1e-2, deepest_fall = 1e-8;
constexpr int most_steps = 8;

}  // namespace

double ErrorCheck::condition_number() const {
    const Conditioning& known = conditioning_;
    const double usual = known.reduces_smooth_error ? usual_condition_under_multigrid : usual_condition;
    // CG needs about 10 sqrt(condition) iterations for eight digits, and fewer where the eigenvalues are sparse.
    const double from_iterations = 0.1 * known.iterations * known.iterations;
    const double from_load = backward_.load > 0 ? 1 / backward_.load : 1;
    const double guess = std::max({usual, from_iterations, from_load, spread_of_stiff_part * known.contrast});
    // For a diagonally dominant matrix there is a true bound.
    const double bound = known.dominance < 1 ? 1 / (1 - known.dominance) : largest_condition;
    return std::max(std::min({guess, bound, largest_condition}), measured_condition_);
}

void ErrorCheck::assess(const BackwardError& backward) {
    backward_ = backward;
    estimate_ = condition_number() * (backward.above_rounding + DBL_EPSILON);
    is_open_ = !has_passed();
}

double ErrorCheck::fall() const {
    // Refinement is rare, and a missed mode is a wrong answer, so a contrast gets a wider margin here.
    const double wide_margin = conditioning_.contrast > 1e3 ? 100 * spread_of_stiff_part * conditioning_.contrast : 0;
    const double condition = std::max(2 * condition_number(), std::min(wide_margin, largest_condition));
    return std::clamp(tolerance_ / (condition * backward_.whole), deepest_fall, least_fall);
}

void ErrorCheck::take_correction(double size, double fall) {
    estimate_ = std::max(size, condition_number() * backward_.whole * fall);
    if (backward_.whole > 0) measured_condition_ = std::min(10 * size / backward_.whole, largest_condition);
    ++steps_;
    is_open_ = !has_passed() && steps_ < most_steps && fall < 0.1;
}

}  // namespace krylite
