#include "sparse/operator.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
void Operator<T>::apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) {
    apply(device, x, y);
    const Input<T> u = dots.u;
    const Input<T> v = dots.v;
    if (!v) return sum_entries(device, y.shape, dots.only_uy(), [=] KRYLITE_FN(Entry i) { return inner(u[i], y[i]); });
    sum_entries(device, y.shape, dots.result, [=] KRYLITE_FN(Entry i) { return Dots<T>::of(y[i], u[i], v[i]); });
}

template <class T>
void Operator<T>::apply_and_add(const Device& device, T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) {
    const bool adds = !(beta == T(0));
    const Block<T> spare = adds && w.data == y.data ? device.block<T>(y.shape) : Block<T>{{}, y};
    const Vectors<T> product = spare.view;
    apply(device, x, product);
    if (!adds && alpha == T(1)) return;
    for_each_entry(device, y.shape,
                   [=] KRYLITE_FN(Entry i) { y[i] = alpha * product[i] + (adds ? beta * w[i] : T(0)); });
}

template <class T>
void Operator<T>::relax(const Device& device, Input<T> x, Input<T> b, const T* d, Real<T> weight, Vectors<T> y) {
    apply(device, x, y);
    for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = x[i] + weight * (d[i.row] * (b[i] - y[i])); });
}

KRYLITE_INSTANTIATE_CLASS(Operator)

}  // namespace krylite::KRYLITE_DEVICE
