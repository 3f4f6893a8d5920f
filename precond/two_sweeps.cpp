#include "precond/two_sweeps.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

Array<Index> slots_in(Device& device, const Schedule& lower, const Schedule& upper) {
    if (upper.order.empty()) return {};
    const Index* slot = lower.slot.data();
    const Index* order = upper.order.data();
    return tabulate<Index>(device, upper.order.size(), [=] KRYLITE_FN(Offset s) { return slot[order[s]]; });
}

}  // namespace

template <class T>
TwoSweeps<T>::TwoSweeps(Device& owner, const Pattern& a)
    : Preconditioner<T>(owner),
      lower_(owner, a, Triangle::lower, schedule_of(owner, a, Triangle::lower)),
      upper_(owner, a, Triangle::upper, upper_schedule_of(owner, a, lower_.schedule)),
      lower_slot_(slots_in(owner, lower_.schedule, upper_.schedule)),
      halfway_(owner.array<T>(lower_slot_.size())),
      result_(owner.array<T>(lower_slot_.size())) {
    owner.fill_bytes(halfway_.data(), unsolved_byte, halfway_.bytes());
    for (Schedule* kept : {&lower_.schedule, &upper_.schedule}) kept->slot = kept->level = {};
}

template <class T>
void TwoSweeps<T>::set_factors(const Factors<T>& factors) {
    lower_.set_values(factors.off_diagonal.data(), nullptr);
    upper_.set_values(factors.off_diagonal.data(), factors.inverse_pivot.data());
}

// Each sweep clears the flags of the other. Where nothing is renumbered, both work in y itself.
template <class T>
void TwoSweeps<T>::apply(Input<T> x, Vectors<T> y) {
    for (int c = 0; c < x.shape.columns; ++c) {
        T* halfway = halfway_.empty() ? y.column(c) : halfway_.data();
        lower_.solve({x.column(c), lower_.schedule.order.data(), halfway, nullptr, result_.data()});
        upper_.solve({halfway, lower_slot_.data(), result_.data(), y.column(c), halfway});
    }
}

#define INSTANTIATE(T) template class TwoSweeps<T>;
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
