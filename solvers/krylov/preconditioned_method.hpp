// A Krylov method together with its preconditioner and its vectors, for A e = r. Both the solve's own method and one
// that serves as a preconditioner are this.
#pragma once

#include "precond/preconditioner.hpp"
#include "solvers/krylov/method.hpp"
#include "solvers/krylov/right_preconditioned.hpp"

namespace krylite::KRYLITE_DEVICE {

inline Demands demands_of(const MethodKind& method) {
    const Latitude if_fixed = method.on_the_right ? Latitude::none : Latitude::rounding;
    return {.must_be_definite = method.needs_symmetry, .latitude = method.is_flexible ? Latitude::any : if_fixed};
}

template <class T>
class PreconditionedMethod {
public:
    /// `a` and `m` must outlive it. With `may_change_a`, a diagonal M on the right may be multiplied into A.
    PreconditionedMethod(const Device& device, MethodKind kind, Operator<T>& a, Operator<T>& m, Index rows,
                         bool may_change_a)
        : kind_(std::move(kind)), a_(a), m_(m), rows_(rows) {
        if (kind_.on_the_right) a_m_.emplace(device, a, m, rows, may_change_a);
    }

    /// Makes the method anew, for exactly this many columns.
    void reserve(const Device& device, int columns, const MethodSettings& settings) {
        method.reset();
        for (Block<T>* vector : {&r, &e}) *vector = device.block<T>({rows_, columns});
        Operator<T>& matrix = a_m_ ? *a_m_ : a_;
        matrix.reserve(device, columns);
        m_.reserve(device, columns);
        progress = device.zeros<Progress>(columns);
        method = kind_.make.template for_scalar<T>()(device, {matrix, m_, e.view, r.view, progress.data()}, settings);
    }

    /// After any step. It may be left in `spare`.
    Input<T> solution(const Device& device, Vectors<T> spare) {
        method->finish(device);
        return a_m_ ? a_m_->recover(device, e.view, spare) : e.view;
    }

    /// The factor by which A M is larger than the matrix that the method saw.
    [[nodiscard]] double left_out() const { return a_m_ ? a_m_->left_out : 1; }

    Block<T> r, e;
    Array<Progress> progress;
    std::unique_ptr<Method<T>> method;

private:
    MethodKind kind_;
    Operator<T>& a_;
    Operator<T>& m_;
    Index rows_;
    std::optional<RightPreconditioned<T>> a_m_;
};

}  // namespace krylite::KRYLITE_DEVICE
