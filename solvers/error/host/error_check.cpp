#include "solvers/error/error_check.hpp"

#include <algorithm>
#include <cfloat>

namespace krylite {

namespace {

/// What is assumed of a system that shows nothing worse. Multigrid leaves no more of a smooth error than of any other,
/// so its residual hides less.
constexpr double usual_condition = 1e4, usual_condition_under_multigrid = 1e2;
/// Up to this contrast a stiff part's error still shows in the residual of its surroundings.
constexpr double mild_contrast = 1e3;
constexpr double largest_condition = 1e19;

constexpr double least_fall = 1e-2;
/// A correction that is large gains more from a fresh residual than from a longer run. One that is only the rounding of
/// x leaves room for many more digits.
constexpr double deepest_fall = 1e-8, deepest_fall_from_rounding = 1e-14;
constexpr int most_steps = 8;

/// Multigrid's coarse levels follow a varying diagonal, but take a part that is more isolated than this for floating.
constexpr double isolation_seen_by_multigrid = 1e5, spread_seen_by_multigrid = 1e10;
constexpr double fall_under_multigrid = 0.1;

}  // namespace

double ErrorCheck::condition_number() const {
    const Conditioning& known = conditioning_;
    const double usual = known.reduces_smooth_error ? usual_condition_under_multigrid : usual_condition;
    // CG needs about 10 sqrt(condition) iterations for eight digits, and fewer where the eigenvalues are sparse.
    const double from_iterations = 0.1 * known.iterations * known.iterations;
    // A stiff part spreads its residual over its own rows, and the soft ones around it are many in a row.
    const double spread =
        known.contrast.largest() > mild_contrast ? std::max(usual_condition, 10 * backward_.amplification) : 1e2;
    const double guess = std::max({usual, from_iterations, spread * known.contrast.largest(), measured_condition_});
    // For a diagonally dominant matrix there is a true bound.
    const double bound = known.dominance < 1 ? 1 / (1 - known.dominance) : largest_condition;
    return std::max(std::min({guess, bound, largest_condition}), backward_.amplification);
}

void ErrorCheck::assess(const BackwardError& backward) {
    backward_ = backward;
    // A guess whose residual is all rounding needs no change, unless the matrix could hide one that counts.
    const bool is_guess = conditioning_.iterations == 0 && steps_ == 0;
    const bool is_settled = is_guess && condition_number() * DBL_EPSILON < least_variation;
    estimate_ = condition_number() * (is_settled ? backward.above_rounding + DBL_EPSILON : backward.whole);
    is_open_ = !has_passed();
}

/// Whether the first cycles of multigrid on the residual give the whole error, however small its share of the residual.
bool ErrorCheck::shows_at_once() const {
    const Contrast& contrast = conditioning_.contrast;
    const bool is_seen = contrast.isolation < isolation_seen_by_multigrid && contrast.spread < spread_seen_by_multigrid;
    const bool is_likely_right = steps_ == 0 && backward_.whole < 0.1 * tolerance_;
    return conditioning_.reduces_smooth_error && is_seen && is_likely_right;
}

double ErrorCheck::fall() const {
    if (shows_at_once()) return fall_under_multigrid;
    const double enough = tolerance_ / (2 * condition_number() * backward_.whole);
    if (backward_.above_rounding > 0) return std::clamp(enough, deepest_fall, least_fall);
    return std::clamp(std::min(enough, fall_that_was_needed_), deepest_fall_from_rounding, least_fall);
}

void ErrorCheck::take_correction(const Correction& correction) {
    // Even a residual in twice the precision has a last digit.
    const double fall = std::clamp(correction.fall, 10 * DBL_EPSILON, 1.0);
    // If neither x nor its correction leaves more than rounding, there is no place left for an error to hide.
    const bool is_at_rounding = backward_.above_rounding == 0;
    const bool is_exhaustive = is_at_rounding && correction.is_complete && fall < least_fall;
    const bool has_shown = shows_at_once() && fall <= fall_under_multigrid;
    const double condition = is_exhaustive || has_shown ? backward_.amplification : condition_number();
    // So short a run may have found only a part of the error.
    const double size = has_shown ? 10 * correction.size : correction.size;
    estimate_ = std::max(size, condition * backward_.whole * fall);

    measured_condition_ = 10 * correction.size / backward_.whole;
    // Each step meets the same rounding of x, so a small field gets no better than the step resolves that.
    if (is_at_rounding && steps_ > 0 && !has_passed()) fall_that_was_needed_ = 0.1 * fall * tolerance_ / estimate_;
    conditioning_.iterations = correction.iterations;
    ++steps_;
    is_open_ = !has_passed() && steps_ < most_steps;
}

}  // namespace krylite
