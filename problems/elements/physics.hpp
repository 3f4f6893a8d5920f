// The integrals that each equation takes over an element.
#pragma once

#include "problems/discretisation.hpp"
#include "problems/elements/assembler.hpp"

namespace krylite::problems {

class Diffusion {
public:
    Diffusion(const Options& options, const Mesh& mesh);

    void operator()(Index cell, const Simplex& simplex, Contribution& local) const;
    [[nodiscard]] bool has_reaction() const { return !reaction_.is_zero(); }

private:
    Coefficient diffusivity_, reaction_, source_;
};

class Elasticity {
public:
    Elasticity(const Options& options, const Mesh& mesh);

    void operator()(Index cell, const Simplex& simplex, Contribution& local) const;
    /// The von Mises stress of each cell, and its stress as xx, yy, zz, xy, yz, xz.
    [[nodiscard]] std::vector<Field> stresses(const Mesh& mesh, std::span<const double> displacement) const;

private:
    /// Lamé's parameters, integrated over the cell.
    [[nodiscard]] std::pair<double, double> lambda_and_mu(Index cell, const Simplex& simplex) const;

    Coefficient young_, poisson_ratio_, body_force_;
    bool is_plane_stress_;
};

/// For the elements of the condition's last patch. It must not be one that fixes values.
Assembler::Kernel boundary_kernel(const PlacedCondition& condition, const Mesh& mesh, const NodeLists& cells_at);

}  // namespace krylite::problems
