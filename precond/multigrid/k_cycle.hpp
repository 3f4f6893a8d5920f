// The two Krylov steps of a K-cycle (Notay and Vassilevski, 2008).
#pragma once

#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// With c = M b and v = A c; then r = b - alpha v, d = M r and w = A d.
template <class T>
struct TwoSteps {
    using W = Wide<T>;

    Dots<T> first, second;  ///< of v and of w
    bool is_symmetric;      ///< steps of CG, or else of GCR

    /// The solution is a combination of c and d.
    struct Factors {
        T alpha, along_c, along_d;
    };

    KRYLITE_INLINE static W ratio(W above, W below) { return finite_or_zero(above / below); }

    [[nodiscard]] KRYLITE_INLINE Factors factors() const {
        const W first_energy = is_symmetric ? first.uy : W(first.yy);
        const W alpha = ratio(conjugate(is_symmetric ? first.vu : first.vy), first_energy);
        // c . w, which follows from r . M b = 0; or v . w.
        const W overlap = is_symmetric ? -ratio(conjugate(second.vu), alpha) : second.uy;
        const W energy = is_symmetric ? second.uy : W(second.yy);
        const W fresh = energy - conjugate(overlap) * ratio(overlap, first_energy);
        const bool is_new = real_part(ratio(fresh, energy)) > 1e-3;
        const W along_d = is_new ? ratio(conjugate(is_symmetric ? second.vu : second.vy), fresh) : W(0);
        return {T(alpha), T(alpha - along_d * ratio(overlap, first_energy)), T(along_d)};
    }
};

}  // namespace krylite::KRYLITE_DEVICE
