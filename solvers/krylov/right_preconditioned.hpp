// A M as one operator. A method that solves A M y = r sees true residuals, and x = M y is formed once at the end.
#pragma once

#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class RightPreconditioned : public Operator<T> {
public:
    /// With `may_change_a`, a diagonal M may be multiplied into `a`.
    RightPreconditioned(const Device& device, Operator<T>& a, Operator<T>& m, Index rows, bool may_change_a)
        : a_(a), m_(m), rows_(rows) {
        const std::optional<Diagonal<T>> diagonal = m.as_diagonal();
        if (!diagonal || device.ranks != nullptr) return;  // ranks would differ in what they leave out
        // A multiple of the identity changes no iterate. It is needed only to keep extreme units in range.
        const double size = diagonal->values == nullptr ? magnitude(diagonal->uniform) : 0;
        is_ignored_ = size > epsilon<T> && size < 1 / epsilon<T>;
        if (is_ignored_) left_out = size;
        is_in_a_ = is_ignored_ || (may_change_a && a.absorb(device, *diagonal));
    }

    void reserve(const Device& device, int columns) override {
        a_.reserve(device, columns);
        if (!is_in_a_) between_ = device.block<T>({rows_, columns});
    }
    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        a_.apply(device, preconditioned(device, x), y);
    }
    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        a_.apply_and_dot(device, preconditioned(device, x), y, dots);
    }

    /// x = M y, perhaps in `spare`.
    Vectors<T> recover(const Device& device, Vectors<T> y, Vectors<T> spare) {
        if (is_ignored_) return y;
        m_.apply(device, y, spare);
        return spare;
    }

    double left_out = 1;  ///< the factor by which A M is larger than this operator

private:
    Input<T> preconditioned(const Device& device, Input<T> x) {
        if (is_in_a_) return x;
        m_.apply(device, x, between_.view);
        return between_.view;
    }

    Operator<T>& a_;
    Operator<T>& m_;
    Index rows_;
    bool is_ignored_ = false;
    bool is_in_a_ = false;
    Block<T> between_;
};

}  // namespace krylite::KRYLITE_DEVICE
