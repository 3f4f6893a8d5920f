// The V-cycle, and the K-cycle (Notay and Vassilevski, 2008), in which a coarse level takes two Krylov steps.
// Their scalars stay on the device, so a cycle never waits for the host.
#include "core/algorithms.hpp"
#include "precond/multigrid/hierarchy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// With c = M b and v = A c; then r = b - alpha v, d = M r and w = A d.
template <class T>
struct TwoSteps {
    using W = Wide<T>;

    const KrylovSums<T>& sums;
    bool is_symmetric;  ///< steps of CG, or else of GCR

    KRYLITE_INLINE static W ratio(W above, W below) { return is_finite(above / below) ? above / below : W(0); }

    [[nodiscard]] KRYLITE_INLINE W first_energy() const { return is_symmetric ? sums.first.uy : W(sums.first.yy); }
    [[nodiscard]] KRYLITE_INLINE W alpha() const {
        return ratio(conjugate(is_symmetric ? sums.first.vu : sums.first.vy), first_energy());
    }
    /// c . w, which follows from r . M b = 0; or v . w.
    [[nodiscard]] KRYLITE_INLINE W overlap() const {
        return is_symmetric ? -ratio(conjugate(sums.second.vu), alpha()) : sums.second.uy;
    }
    [[nodiscard]] KRYLITE_INLINE W along_second() const {
        const W energy = is_symmetric ? sums.second.uy : W(sums.second.yy);
        const W fresh = energy - conjugate(overlap()) * ratio(overlap(), first_energy());
        const bool is_new = real_part(ratio(fresh, energy)) > 1e-3;
        return is_new ? ratio(conjugate(is_symmetric ? sums.second.vu : sums.second.vy), fresh) : W(0);
    }
    [[nodiscard]] KRYLITE_INLINE W along_first() const {
        return alpha() - along_second() * ratio(overlap(), first_energy());
    }
};

}  // namespace

template <class T>
void Hierarchy<T>::cycle(std::size_t depth, Vectors<T> x) {
    Level<T>& level = levels[depth];

    const Input<T> b = level.b.view;
    if (level.inverse) return level.inverse->apply(b, x);

    // The iterate changes sides an even number of times, and so ends in x.
    Vectors<T> now = x, other = level.spare.view;
    const T* pace = level.relaxation.pace.data();
    const auto sweeps = int(level.weights.size());
    const auto relax = [&](double weight) {
        level.a->relax(now, b, pace, Real<T>(weight), other);
        std::swap(now, other);
    };
    const auto first_weight = Real<T>(level.weights.front());
    for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { x[i] = first_weight * (pace[i.row] * b[i]); });
    for (int k = 1; k < sweeps; ++k) relax(level.weights[k]);

    if (level.below) {
        const Level<T>& next = levels[depth + 1];
        level.a->apply_and_add(T(-1), now, T(1), b, other);
        level.below->restriction->apply(other, next.b.view);
        solve(depth + 1);
        // A correction that is constant on each aggregate comes out too small.
        const double boost = plan.is_smoothed ? 1 : next.takes_krylov_steps || next.inverse ? 1.4 : 1.6;
        level.below->prolongation->apply_and_add(T(Real<T>(boost)), next.x.view, T(1), now, other);
    } else {
        level.a->relax(now, b, pace, Real<T>(level.weights.front()), other);
    }
    std::swap(now, other);
    for (int k = sweeps - 1; k >= 0; --k) relax(level.weights[k]);
}

template <class T>
void Hierarchy<T>::solve(std::size_t depth) {
    Level<T>& level = levels[depth];
    const Vectors<T> d = level.x.view;
    if (!level.takes_krylov_steps) return cycle(depth, d);

    const Vectors<T> r = level.b.view, c = level.first_x.view, v = level.first_product.view;
    KrylovSums<T>* sums = level.sums.data();
    const bool is_symmetric = plan.is_symmetric;
    cycle(depth, c);
    level.a->apply_and_dot(c, v, {c, r, {&sums->first, sizeof *sums}});
    device.for_each_entry(r.shape, sums, [=] KRYLITE_FN(const KrylovSums<T>& own, Entry i) {
        r[i] -= T(TwoSteps<T>{own, is_symmetric}.alpha()) * v[i];
    });
    cycle(depth, d);
    level.a->apply_and_dot(d, level.spare.view, {is_symmetric ? d : v, r, {&sums->second, sizeof *sums}});
    device.for_each_entry(r.shape, sums, [=] KRYLITE_FN(const KrylovSums<T>& own, Entry i) {
        const TwoSteps<T> steps{own, is_symmetric};
        d[i] = T(steps.along_first()) * c[i] + T(steps.along_second()) * d[i];
    });
}

#define INSTANTIATE(T)                                          \
    template void Hierarchy<T>::cycle(std::size_t, Vectors<T>); \
    template void Hierarchy<T>::solve(std::size_t);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
