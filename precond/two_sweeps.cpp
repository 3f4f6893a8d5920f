#include "precond/two_sweeps.hpp"

#include <fmt/core.h>

#include "sparse/cuthill_mckee.hpp"
#include "sparse/multicolor.hpp"
#include "sparse/permute.hpp"
#include "sparse/renumbering.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// outer[inner[k]], where an empty map is the identity.
Array<Index> compose(Device& device, const Array<Index>& outer, const Array<Index>& inner) {
    if (outer.empty() || inner.empty()) return outer.empty() ? inner : outer;
    const Index* second = outer.data();
    const Index* first = inner.data();
    return tabulate<Index>(device, inner.size(), [=] KRYLITE_FN(Offset k) { return second[first[k]]; });
}

template <class T>
struct TwoSweeps : Preconditioner<T> {
    using Preconditioner<T>::device;

    Factorize<T> factorize;
    Array<Index> order;
    Sweep<T> lower, upper;
    // From the caller's rows to the lower sweep's slots, on to the upper sweep's, and back.
    Array<Index> slot_of_row, row_of_slot, lower_slot, upper_slot_of_row;
    Array<T> staged, halfway, result;

    TwoSweeps(Device& owner, const Pattern& ordered, Array<Index> rows, Factorize<T> how)
        : Preconditioner<T>(owner),
          factorize(how),
          order(std::move(rows)),
          lower(owner, ordered, Triangle::lower, schedule_of(owner, ordered, Triangle::lower)),
          upper(owner, ordered, Triangle::upper, upper_schedule_of(owner, ordered, lower.schedule)),
          lower_slot(compose(owner, lower.schedule.slot, upper.schedule.order)),
          halfway(owner.array<T>(lower_slot.size())) {
        const Array<Index> place = order.empty() ? order : inverse_of(owner, order);
        upper_slot_of_row = compose(owner, upper.schedule.slot, place);
        result = owner.array<T>(upper_slot_of_row.size());
        // With few levels, gathering x level by level would read all of it for each. It is dealt out once instead.
        if (lower.schedule.levels <= 128 && !place.empty()) {
            slot_of_row = compose(owner, lower.schedule.slot, place);
            staged = owner.array<T>(ordered.rows);
        } else {
            row_of_slot = compose(owner, order, lower.schedule.order);
        }
        owner.fill_bytes(halfway.data(), unsolved_byte, halfway.bytes());
        for (Schedule* kept : {&lower.schedule, &upper.schedule}) kept->slot = kept->level = {};
    }

    void take_values(const Ingredients<T>& given, const DeviceCsr<T>& ordered) {
        const Factors<T> factors = factorize(given, {ordered, lower.schedule, order});
        lower.set_values(ordered, factors.off_diagonal.data(), nullptr);
        upper.set_values(ordered, factors.off_diagonal.data(), factors.inverse_pivot.data());
        if (order.empty()) return;
        given.notes.push_back(
            fmt::format("the preconditioner takes the rows in {} order", ordering_option.text(given.options)));
    }

    bool update_values(const Ingredients<T>& given) override {
        take_values(given, order.empty() ? given.a : permute(device, given.a, order, order));
        return true;
    }

    /// Leaves the result in `out`, by the upper sweep's slots. On a GPU each sweep clears the flags of the other.
    void sweep(Input<T> x, T* out) {
        const T* in = x.data;
        if (!staged.empty()) {
            const Index* slot = slot_of_row.data();
            T* dealt = staged.data();
            for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { dealt[slot[i.row]] = x[i]; });
            in = dealt;
        }
        T* middle = halfway.empty() ? out : halfway.data();
        lower.solve({in, row_of_slot.data(), middle, out});
        upper.solve({middle, lower_slot.data(), out, middle});
    }

    void apply(Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) {
            const Gated alone(device, device.gate.of(c));
            sweep(x.slice(c, 1), result.empty() ? y.column(c) : result.data());
            if (!result.empty())
                gather<T>(device, upper_slot_of_row.data(), as_vectors(result.data(), x.shape.rows), y.slice(c, 1));
        }
    }

    void apply_and_dot(Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        if (result.empty() || x.shape.columns > 1) return Operator<T>::apply_and_dot(x, y, dots);
        sweep(x, result.data());
        gather_and_dot<T>(device, upper_slot_of_row.data(), as_vectors(result.data(), x.shape.rows), y, dots);
    }
};

}  // namespace

template <class T>
std::unique_ptr<Preconditioner<T>> make_two_sweeps(const Ingredients<T>& given, Factorize<T> factorize) {
    Device& device = given.device;
    Array<Index> order;
    if (ordering_option.is(given.options, "multicolor")) order = multicolor_order(device, given.a);
    if (ordering_option.is(given.options, "rcm")) order = reverse_cuthill_mckee(device, given.a);
    const DeviceCsr<T> ordered = order.empty() ? given.a : permute(device, given.a, order, order);
    auto sweeps = std::make_unique<TwoSweeps<T>>(device, ordered, order, factorize);
    sweeps->take_values(given, ordered);
    return sweeps;
}

#define INSTANTIATE(T) template std::unique_ptr<Preconditioner<T>> make_two_sweeps(const Ingredients<T>&, Factorize<T>);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
