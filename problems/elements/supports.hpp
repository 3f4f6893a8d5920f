#pragma once

#include "problems/elements/domain.hpp"

namespace krylite::problems {

/// The unknowns whose values the boundary conditions give. A node's components lie together.
struct Supports {
    /// Where two conditions meet, the later one holds.
    Supports(const Mesh& mesh, int components, const std::vector<PlacedCondition>& conditions);

    int components;
    std::vector<bool> is_fixed;
    std::vector<double> value;

    /// For each node, whether all its components are fixed.
    [[nodiscard]] std::vector<bool> fixed_nodes() const;
    /// Throws if a connected part of an elastic mesh can slide or turn as a whole.
    void check_bodies_are_held(const Mesh& mesh) const;
};

}  // namespace krylite::problems
