// Preconditioners of the form (I + L)(D + U), with L and U on the pattern of A.
#pragma once

#include "precond/preconditioner.hpp"
#include "sparse/sweep.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct Factors {
    Array<T> off_diagonal;  ///< L and U, in the places of A's values
    Array<T> inverse_pivot;
};

template <class T>
class TwoSweeps : public Preconditioner<T> {
public:
    TwoSweeps(Device& owner, const Pattern& a);

    /// An order in which the rows can be factored.
    [[nodiscard]] const Schedule& schedule() const { return lower_.schedule; }
    void set_factors(const Factors<T>& factors);
    void apply(Input<T> x, Vectors<T> y) override;

private:
    Sweep<T> lower_, upper_;
    Array<Index> lower_slot_;  ///< of each of the upper sweep's slots
    Array<T> halfway_, result_;
};

}  // namespace krylite::KRYLITE_DEVICE
