// The multigrid cycle. On each level,
//
//     x = S b,    x += P solve(R (b - A x)),    x += S (b - A x),
//
// where S is the smoother. In a V-cycle, `solve` is one cycle on the level below. A W-cycle takes two, and a K-cycle
// combines two by Krylov steps, whose scalars stay on the device. So no cycle ever waits for the host.
#include "core/algorithms.hpp"
#include "precond/multigrid/hierarchy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A correction that is constant on each aggregate comes out too small, and more so if it is itself inexact.
template <class T>
double over_correction(const Coarsening<T>& coarsening, const Level<T>& coarse) {
    if (!coarsening.is_piecewise_constant) return 1;
    return coarse.is_visited_twice || coarse.is_solved ? 1.4 : 1.6;
}

}  // namespace

template <class T>
void Hierarchy<T>::cycle(const Device& device, std::size_t depth, Vectors<T> x) {
    Level<T>& level = levels[depth];
    const Input<T> b = level.b.view;
    if (level.is_solved) return level.coarse_solver->apply(device, b, x);

    // Each step writes the other of two vectors. There is an even number of them, so the last writes x.
    Vectors<T> now = x;
    Vectors<T> other = level.spare.view;
    const std::vector<double>& weights = level.smoother.weights;
    const auto sweep = [&](double weight) {
        level.smoother.sweep(device, *level.a, weight, now, b, other);
        std::swap(now, other);
    };
    level.smoother.sweep_from_zero(device, weights.front(), b, x);
    for (std::size_t k = 1; k < weights.size(); ++k) sweep(weights[k]);

    if (level.below) {
        const Level<T>& coarse = levels[depth + 1];
        level.a->apply_and_add(device, T(-1), now, T(1), b, other);
        level.below->restriction->apply(device, other, coarse.b.view);
        solve(device, depth + 1);
        const auto factor = T(Real<T>(over_correction(*level.below, coarse)));
        level.below->prolongation->apply_and_add(device, factor, coarse.x.view, T(1), now, other);
        std::swap(now, other);
    } else {
        sweep(weights.front());
    }
    for (auto weight = weights.rbegin(); weight != weights.rend(); ++weight) sweep(*weight);
}

template <class T>
void Hierarchy<T>::solve(const Device& device, std::size_t depth) {
    Level<T>& level = levels[depth];
    const Vectors<T> d = level.x.view;
    if (!level.is_visited_twice) return cycle(device, depth, d);

    // c is the first cycle's result and v = A c. The second cycle works on what remains of r, and gives d.
    const Vectors<T> r = level.b.view;
    const Vectors<T> c = level.first_x.view;
    const Vectors<T> v = level.first_product.view;
    cycle(device, depth, c);
    if (settings.cycle == Cycle::w) {
        level.a->apply(device, c, v);
        for_each_entry(device, r.shape, [=] KRYLITE_FN(Entry i) { r[i] -= v[i]; });
        cycle(device, depth, d);
        return add_to<T>(device, d, c);
    }
    using Factors = typename TwoSteps<T>::Factors;
    TwoSteps<T>* steps = level.steps.data();
    level.a->apply_and_dot(device, c, v, {c, r, {&steps->first, sizeof *steps}});
    device.for_each_entry(r.shape, steps, [=] KRYLITE_FN(const Factors& f, Entry i) { r[i] -= f.alpha * v[i]; });
    cycle(device, depth, d);
    level.a->apply_and_dot(device, d, level.spare.view,
                           {settings.is_symmetric ? d : v, r, {&steps->second, sizeof *steps}});
    device.for_each_entry(r.shape, steps,
                          [=] KRYLITE_FN(const Factors& f, Entry i) { d[i] = f.along_c * c[i] + f.along_d * d[i]; });
}

#define INSTANTIATE(T)                                                         \
    template void Hierarchy<T>::cycle(const Device&, std::size_t, Vectors<T>); \
    template void Hierarchy<T>::solve(const Device&, std::size_t);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
