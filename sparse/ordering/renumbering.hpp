// Vectors on their way between the caller's numbering and an inner one. Scattered reads are far cheaper than writes.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// y[i] = x[from[i]]
template <class T>
void gather(const Device& device, const Index* from, Input<T> x, Vectors<T> y) {
    for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = x[{from[i.row], i.column}]; });
}

template <class T>
void gather_and_dot(const Device& device, const Index* from, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) {
    const Input<T> u = dots.u;
    const Input<T> v = dots.v ? dots.v : u;
    sum_entries(device, y.shape, dots.result, [=] KRYLITE_FN(Entry i) {
        const T u_i = u[i], v_i = v[i], y_i = x[{from[i.row], i.column}];
        y[i] = y_i;
        return Dots<T>::of(y_i, u_i, v_i);
    });
}

}  // namespace krylite::KRYLITE_DEVICE
