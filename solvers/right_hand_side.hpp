// The part of b that can be met. Where that is not all of it, the solve goes on with the rest, and so finds the x of
// least squares.
#pragma once

#include "core/failure.hpp"
#include "solvers/linear_system.hpp"

namespace krylite::KRYLITE_DEVICE {

/// One column of b.
struct Load {
    Norms given{};
    Norms to_meet{};
    double inconsistency = 0;              ///< the share of it that lies outside the range of A
    std::optional<Failure> no_solution{};  ///< unless the user asked for that share to be taken out
};

template <class T>
struct RightHandSide {
    Input<T> b;  ///< the caller's own, unless a part was taken out
    std::vector<Load> loads;
};

/// `room` holds the result if that is not b itself, and is made if need be.
template <class T>
RightHandSide<T> part_to_meet(const Device& device, LinearSystem<T>& system, const StoppingRules& rules, Input<T> b,
                              Block<T>& room);

}  // namespace krylite::KRYLITE_DEVICE
