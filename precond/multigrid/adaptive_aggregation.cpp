// Plain aggregation for as long as its aggregates are compact, and smoothed aggregation from there down.
//
// Under anisotropy the aggregates are lines. A correction that is constant along a line of eight nodes has eight times
// the energy that it should, against two for a cube. The Krylov steps of a K-cycle make up for that once, but not on
// level after level. And where couplings of the diagonal's sign turn the lines away from the mesh's edges, no aggregate
// follows them at all.
#include "precond/multigrid/coarsening.hpp"
#include "precond/multigrid/strength.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
CoarseningType type_for(const CoarseningContext<T>& given) {
    if (given.above != nullptr && !given.above->is_piecewise_constant) return CoarseningType::smoothed;
    // Smoothing would fill the levels around a hub, and may cost a convective matrix its dominance.
    const bool may_smooth = given.is_symmetric && given.nodes.size == 1;
    if (!may_smooth) return CoarseningType::plain;
    const Anisotropy anisotropy = anisotropy_of(given.device, given.a);
    const bool needs_smoothing = given.above != nullptr ? anisotropy.is_strong() : anisotropy.is_strong_and_unaligned();
    if (!needs_smoothing || has_hubs(longest_row_of(given.device, given.a), given.a.mean_length()))
        return CoarseningType::plain;
    return CoarseningType::smoothed;
}

}  // namespace

CoarseningKind adaptive_coarsening() {
    return {.make =
                []<class T>(const CoarseningContext<T>& given) {
                    return kind_of(type_for(given)).make.template for_scalar<T>()(given);
                },
            .is_cheap = true};
}

}  // namespace krylite::KRYLITE_DEVICE
