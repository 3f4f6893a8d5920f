// The last step of a solve: is x right? Where the residual leaves a doubt, it takes steps of iterative refinement,
//
//     r = b - A x in twice the precision,    A e = r by the outer loop,    x += e,
//
// and e is the error that x had. It is kept apart from x meanwhile, so it is not lost in the rounding of x.
#pragma once

#include "solvers/outer_loop.hpp"

namespace krylite::KRYLITE_DEVICE {

/// What is known of the x that one right-hand side will get back.
struct Answer {
    Status status;
    int iterations;
    Norms residual;
    bool is_checked;  ///< its error decides
    ErrorCheck check{};
};

template <class T>
class Refinement {
public:
    /// Makes room for vectors of this shape.
    void reserve(const Device& device, Shape shape);
    /// The error is also measured against the change from the guess. An absent one is zero.
    void remember_guess(const Device& device, std::optional<Input<T>> guess);
    /// Decides the status of each answer that `is_checked`, and improves its x if need be.
    void check(OuterLoop<T>& loop, Job<T>& job, std::span<Answer> answers, const StoppingRules& rules);

private:
    void refine(OuterLoop<T>& loop, Job<T>& job, std::span<Answer> answers, const StoppingRules& rules);

    bool has_guess_ = false;
    Block<T> guess_, defect_, correction_;
};

}  // namespace krylite::KRYLITE_DEVICE
