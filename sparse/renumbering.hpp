// Lets an operator work in a numbering of its own. Callers only ever see theirs.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct Renumbering {
    Array<Index> order;  ///< the caller's number of each inner row
    Array<Index> place;  ///< and the other way
    Block<T> in, out;

    Renumbering(Device& device, Array<Index> rows) : order(std::move(rows)), place(inverse_of(device, order)) {
        reserve(device, 1);
    }

    void reserve(Device& device, int columns) {
        if (in.view && in.view.shape.columns >= columns) return;
        in = device.block<T>({Index(order.size()), columns});
        out = device.block<T>(in.view.shape);
    }

    /// Queues the inner product, and returns where it will be.
    Input<T> multiply(Operator<T>& inner, Input<T> x) const {
        const Vectors<T> inner_x = in.view.slice(0, x.shape.columns);
        const Vectors<T> inner_y = out.view.slice(0, x.shape.columns);
        const Index* from = order.data();
        for_each_entry(inner.device, x.shape, [=] KRYLITE_FN(Entry i) { inner_x[i] = x[{from[i.row], i.column}]; });
        inner.apply(inner_x, inner_y);
        return inner_y;
    }
    void apply(Operator<T>& inner, Input<T> x, Vectors<T> y) const {
        const Input<T> product = multiply(inner, x);
        const Index* from = place.data();
        for_each_entry(inner.device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = product[{from[i.row], i.column}]; });
    }
    void apply_and_dot(Operator<T>& inner, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) const {
        const Input<T> product = multiply(inner, x);
        const Index* from = place.data();
        const Input<T> u = dots.u;
        const Input<T> v = dots.v ? dots.v : u;
        sum_entries(inner.device, y.shape, dots.result, [=] KRYLITE_FN(Entry i) {
            const T u_i = u[i], v_i = v[i];
            return Dots<T>::of(y[i] = product[{from[i.row], i.column}], u_i, v_i);
        });
    }
};

/// `Interface` is `Operator` or one derived from it.
template <class T, class Interface = Operator<T>>
struct Renumbered : Interface {
    std::unique_ptr<Interface> inner;
    Renumbering<T> renumbering;

    Renumbered(std::unique_ptr<Interface> renumbered, Array<Index> order)
        : Interface(renumbered->device), inner(std::move(renumbered)), renumbering(this->device, std::move(order)) {}

    void apply(Input<T> x, Vectors<T> y) override { renumbering.apply(*inner, x, y); }
    void apply_and_dot(Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        renumbering.apply_and_dot(*inner, x, y, dots);
    }
    void reserve(int columns) override { renumbering.reserve(this->device, columns), inner->reserve(columns); }
};

}  // namespace krylite::KRYLITE_DEVICE
