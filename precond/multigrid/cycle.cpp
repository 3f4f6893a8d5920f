// The V-cycle, and the K-cycle, in which a coarse level takes two Krylov steps.
// Their scalars stay on the device, so a cycle never waits for the host.
#include "core/algorithms.hpp"
#include "precond/multigrid/hierarchy.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
void Hierarchy<T>::cycle(const Device& device, std::size_t depth, Vectors<T> x) {
    Level<T>& level = levels[depth];

    const Input<T> b = level.b.view;
    if (level.inverse) return level.inverse->apply(device, b, x);

    // The iterate changes sides an even number of times, and so ends in x.
    Vectors<T> now = x, other = level.spare.view;
    const T* inverse_l1 = level.relaxation.inverse_l1.data();
    const auto sweeps = int(level.weights.size());
    const auto relax = [&](double weight) {
        level.a->relax(device, now, b, inverse_l1, Real<T>(weight), other);
        std::swap(now, other);
    };
    const auto first_weight = Real<T>(level.weights.front());
    for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { x[i] = first_weight * (inverse_l1[i.row] * b[i]); });
    for (int k = 1; k < sweeps; ++k) relax(level.weights[k]);

    if (level.below) {
        const Level<T>& next = levels[depth + 1];
        level.a->apply_and_add(device, T(-1), now, T(1), b, other);
        level.below->restriction->apply(device, other, next.b.view);
        solve(device, depth + 1);
        // A correction that is constant on each aggregate comes out too small.
        const double over_correction = plan.is_smoothed ? 1 : next.takes_krylov_steps || next.inverse ? 1.4 : 1.6;
        level.below->prolongation->apply_and_add(device, T(Real<T>(over_correction)), next.x.view, T(1), now, other);
    } else {
        level.a->relax(device, now, b, inverse_l1, Real<T>(level.weights.front()), other);
    }
    std::swap(now, other);
    for (int k = sweeps - 1; k >= 0; --k) relax(level.weights[k]);
}

template <class T>
void Hierarchy<T>::solve(const Device& device, std::size_t depth) {
    Level<T>& level = levels[depth];
    const Vectors<T> d = level.x.view;
    if (!level.takes_krylov_steps) return cycle(device, depth, d);

    const Vectors<T> r = level.b.view, c = level.first_x.view, v = level.first_product.view;
    using Factors = typename TwoSteps<T>::Factors;
    TwoSteps<T>* steps = level.steps.data();
    cycle(device, depth, c);
    level.a->apply_and_dot(device, c, v, {c, r, {&steps->first, sizeof *steps}});
    device.for_each_entry(r.shape, steps, [=] KRYLITE_FN(const Factors& f, Entry i) { r[i] -= f.alpha * v[i]; });
    cycle(device, depth, d);
    level.a->apply_and_dot(device, d, level.spare.view,
                           {plan.is_symmetric ? d : v, r, {&steps->second, sizeof *steps}});
    device.for_each_entry(r.shape, steps,
                          [=] KRYLITE_FN(const Factors& f, Entry i) { d[i] = f.along_c * c[i] + f.along_d * d[i]; });
}

#define INSTANTIATE(T)                                                         \
    template void Hierarchy<T>::cycle(const Device&, std::size_t, Vectors<T>); \
    template void Hierarchy<T>::solve(const Device&, std::size_t);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
