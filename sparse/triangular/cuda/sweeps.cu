// A vector's way from the caller's rows to the first sweep's slots, on to the second's, and back.
#include "sparse/triangular/sweeps.hpp"

#include "sparse/ordering/renumbering.hpp"
#include "sparse/triangular/cuda/sweep.cuh"

namespace krylite::on_gpu {

namespace {

/// outer[inner[k]], where an empty map is the identity.
Array<Index> compose(const Device& device, const Array<Index>& outer, const Array<Index>& inner) {
    if (outer.empty() || inner.empty()) return outer.empty() ? inner : outer;
    const Index* second = outer.data();
    const Index* first = inner.data();
    return tabulate<Index>(device, inner.size(), [=] KRYLITE_FN(Offset k) { return second[first[k]]; });
}

Triangle first_of(Triangles triangles) { return triangles == Triangles::upper ? Triangle::upper : Triangle::lower; }

template <class T>
struct SweepsBySlots : Sweeps<T> {
    Sweep<T> first;
    std::optional<Sweep<T>> second;
    Array<Index> slot_of_row, row_of_slot, first_slot, last_slot_of_row;
    Array<T> staged, halfway, result;

    SweepsBySlots(const Device& device, const Pattern& source, Triangles triangles, const Array<Index>& rows,
                  const Array<Index>& columns)
        : first(device, source, first_of(triangles), schedule_of(device, source, first_of(triangles))),
          result(device.array<T>(source.rows)) {
        if (triangles == Triangles::both) {
            second.emplace(device, source, Triangle::upper, upper_schedule_of(device, source, first.schedule));
            first_slot = compose(device, first.schedule.slot, second->schedule.order);
            halfway = device.array<T>(source.rows);
            device.fill_bytes(halfway.data(), unsolved_byte, halfway.bytes());
        }
        const Array<Index> place = rows.empty() ? rows : inverse_of(device, rows);
        last_slot_of_row =
            compose(device, last().schedule.slot, columns.data() == rows.data() ? place : inverse_of(device, columns));
        // With few levels, gathering x level by level would read all of it for each. It is dealt out once instead.
        if (first.schedule.levels <= 128 && !place.empty()) {
            slot_of_row = compose(device, first.schedule.slot, place);
            staged = device.array<T>(source.rows);
        } else {
            row_of_slot = compose(device, rows, first.schedule.order);
        }
        for (Schedule* kept : {&first.schedule, &last().schedule}) {
            kept->slot = {};
            kept->level = {};
        }
    }

    Sweep<T>& last() { return second ? *second : first; }
    [[nodiscard]] const Schedule& schedule() const override { return first.schedule; }

    void set_values(const Device& device, const Pattern& source, const T* values, const T* inverse_diagonal) override {
        if (second) first.set_values(device, source, values, nullptr);
        last().set_values(device, source, values, inverse_diagonal);
    }

    /// The solution for one vector, by the last sweep's slots. Of two sweeps, each clears the flags of the other.
    Input<T> sweep(const Device& device, Input<T> x) {
        const T* in = x.data;
        if (!staged.empty()) {
            const Index* slot = slot_of_row.data();
            T* dealt = staged.data();
            for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { dealt[slot[i.row]] = x[i]; });
            in = dealt;
        }
        if (second) {
            first.solve(device, {in, row_of_slot.data(), halfway.data(), result.data()});
            second->solve(device, {halfway.data(), first_slot.data(), result.data(), halfway.data()});
        } else {
            device.fill_bytes(result.data(), unsolved_byte, result.bytes());
            first.solve(device, {in, row_of_slot.data(), result.data()});
        }
        return as_vectors(result.data(), x.shape.rows);
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) {
            const Device of_column = device.with_stop_mask(device.stop_mask.of(c));
            gather<T>(of_column, last_slot_of_row.data(), sweep(of_column, x.slice(c, 1)), y.slice(c, 1));
        }
    }

    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        if (x.shape.columns > 1) return Operator<T>::apply_and_dot(device, x, y, dots);
        gather_and_dot<T>(device, last_slot_of_row.data(), sweep(device, x), y, dots);
    }
};

}  // namespace

template <class T>
std::unique_ptr<Sweeps<T>> make_sweeps(const Device& device, const Pattern& source, Triangles triangles,
                                       const Array<Index>& rows, const Array<Index>& columns) {
    return std::make_unique<SweepsBySlots<T>>(device, source, triangles, rows, columns);
}

KRYLITE_INSTANTIATE(make_sweeps)

}  // namespace krylite::on_gpu
