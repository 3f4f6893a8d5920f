// Whether x is right, once its residual is small. The error is about the backward error times a condition number.
// Where that product is too large, one step of iterative refinement measures the error, and mends it.
#pragma once

#include <limits>

namespace krylite {

/// Five digits of a smaller variation or change, as a share of x, would lie beyond its last digit.
constexpr double least_variation = 1e-10;

/// The residual's largest entry, each as a share of what its row makes of an x of the size that matters.
struct BackwardError {
    double whole = 0;           ///< no less than the last bit of x leaves, even if the computed residual is
    double above_rounding = 0;  ///< without what the last bits of x leave
    /// How much larger x is than b, in the same measure: a lower bound of the condition number. It has no limit where
    /// b is lost in the rounding of A x, as it is when there is no solution.
    double amplification = 0;
};

/// An error that is constant on a stiff part of the system leaves a residual that is smaller by these factors.
struct Contrast {
    double spread = 1;     ///< of the diagonal within one part
    double isolation = 1;  ///< how much stiffer a part is than what holds it in place

    [[nodiscard]] double largest() const { return spread > isolation ? spread : isolation; }
};

/// What the matrix and the solve tell of the condition number.
struct Conditioning {
    Contrast contrast{};
    double dominance = 1;  ///< the largest weight of a row's other entries beside its diagonal
    int iterations = 0;
    bool reduces_smooth_error = false;  ///< the preconditioner does, as fast as any other
};

/// What a step of refinement found.
struct Correction {
    double size;       ///< relative, in the norm of the error
    double fall;       ///< of the residual
    bool is_complete;  ///< it got as far as was asked, or as rounding allows
    int iterations;    ///< of the whole solve so far
};

/// Follows one right-hand side through the steps of refinement.
class ErrorCheck {
public:
    ErrorCheck() = default;
    ErrorCheck(double tolerance, const Conditioning& conditioning)
        : tolerance_(tolerance), conditioning_(conditioning), is_open_(true) {}

    /// Judges a new x by its residual.
    void assess(const BackwardError& backward);
    /// By how much the next step of refinement must lower the residual, so that no error can hide in what is left.
    [[nodiscard]] double fall() const;
    void take_correction(const Correction& correction);
    void give_up() { is_open_ = false; }

    /// Whether it needs another step.
    [[nodiscard]] bool is_open() const { return is_open_; }
    [[nodiscard]] bool has_passed() const { return estimate_ <= tolerance_; }
    [[nodiscard]] double estimate() const { return estimate_; }

private:
    [[nodiscard]] bool shows_at_once() const;
    [[nodiscard]] double condition_number() const;

    double tolerance_ = 0;
    Conditioning conditioning_;
    BackwardError backward_;
    double measured_condition_ = 0;
    double fall_that_was_needed_ = 1;
    double estimate_ = std::numeric_limits<double>::infinity();
    int steps_ = 0;
    bool is_open_ = false;
};

}  // namespace krylite
