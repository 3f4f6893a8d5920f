#include "problems/elements/physics.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace krylite::problems {
namespace {

using Tensor = std::array<Point, 3>;

/// The load takes one part of the formula for each component, from `first_part` on.
void add_load(Contribution& local, const Simplex& simplex, const Formula& formula, int first_part = 0) {
    if (formula.is_zero()) return;
    const int n = local.size / simplex.corners;
    if (!formula.varies()) {
        for (int i = 0; i < n; ++i) {
            const double share = simplex.measure / simplex.corners * formula({}, first_part + i);
            for (int a = 0; a < simplex.corners; ++a) local.load[a * n + i] += share;
        }
        return;
    }
    simplex.integrate([&](double weight, const Shares& shares, const Point& at) {
        for (int i = 0; i < n; ++i) {
            const double value = weight * formula(at, first_part + i);
            for (int a = 0; a < simplex.corners; ++a) local.load[a * n + i] += value * shares[a];
        }
    });
}

void add_mass(Contribution& local, const Simplex& simplex, const Formula& formula) {
    if (formula.is_zero()) return;
    simplex.integrate([&](double weight, const Shares& shares, const Point& at) {
        const double value = weight * formula(at);
        for (int a = 0; a < simplex.corners; ++a) {
            for (int b = a; b < simplex.corners; ++b) local.matrix[a][b] += value * shares[a] * shares[b];
        }
    });
}

void add_gradient_products(Contribution& local, double weight, const std::array<Point, 4>& flux,
                           const std::array<Point, 4>& gradient) {
    for (int a = 0; a < local.size; ++a) {
        for (int b = a; b < local.size; ++b) local.matrix[a][b] += weight * dot(flux[a], gradient[b]);
    }
}

Tensor tensor_at(const Formula& formula, const Point& at, int dimensions) {
    Tensor k{Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}};
    if (formula.size() == dimensions) {
        for (int i = 0; i < dimensions; ++i) k[i][i] = formula.positive(at, i);
        return k;
    }
    for (int part = 0; part < formula.size(); ++part) k[part / dimensions][part % dimensions] = formula(at, part);
    const Point skew{k[0][1] - k[1][0], k[1][2] - k[2][1], k[0][2] - k[2][0]};
    const Point minors = cross(k[0], k[1]);
    if (length(skew) <= 1e-12 * k[0][0] && k[0][0] > 0 && minors[2] > 0 && dot(minors, k[2]) > 0) return k;
    throw bad_input("{} must be symmetric and positive definite, but is not at {}", formula.key(), text_of(at));
}

Point inward_normal(const Mesh& mesh, Index cell, Nodes face) {
    const Nodes corners = mesh.cell(cell);
    const auto opposite =
        std::ranges::find_if(corners, [&](Index node) { return std::ranges::count(face, node) == 0; });
    const Point gradient = Simplex(mesh, corners).gradients()[opposite - corners.begin()];
    return 1 / length(gradient) * gradient;
}

}  // namespace

Diffusion::Diffusion(const Options& options, const Mesh& mesh)
    : diffusivity_(options, mesh, keys::diffusivity, keys::material::diffusivity,
                   {1, mesh.dimensions, mesh.dimensions * mesh.dimensions}),
      reaction_(options, mesh, keys::reaction, keys::material::reaction),
      source_(options, mesh, keys::source, keys::material::source) {}

void Diffusion::operator()(Index cell, const Simplex& simplex, Contribution& local) const {
    const Formula& diffusivity = diffusivity_[cell];
    const std::array<Point, 4> gradient = simplex.gradients();
    simplex.integrate_coefficient(diffusivity.varies(), [&](double weight, const Point& at) {
        if (diffusivity.size() == 1)
            return add_gradient_products(local, weight * diffusivity.positive(at), gradient, gradient);
        const Tensor k = tensor_at(diffusivity, at, simplex.corners - 1);
        std::array<Point, 4> flux{};
        for (int a = 0; a < 4; ++a) flux[a] = {dot(k[0], gradient[a]), dot(k[1], gradient[a]), dot(k[2], gradient[a])};
        add_gradient_products(local, weight, flux, gradient);
    });
    add_mass(local, simplex, reaction_[cell]);
    add_load(local, simplex, source_[cell]);
}

Elasticity::Elasticity(const Options& options, const Mesh& mesh)
    : young_(options, mesh, keys::young, keys::material::young),
      poisson_ratio_(options, mesh, keys::poisson_ratio, keys::material::poisson_ratio),
      body_force_(options, mesh, keys::body_force, keys::material::body_force, {mesh.dimensions}),
      is_plane_stress_(mesh.dimensions == 2 && keys::plane.is(options, "stress")) {
    if (mesh.dimensions == 1) throw bad_input("elasticity needs two or three dimensions");
}

std::pair<double, double> Elasticity::lambda_and_mu(Index cell, const Simplex& simplex) const {
    const Formula& young = young_[cell];
    const Formula& ratio = poisson_ratio_[cell];
    if (young.size() == 0) {
        throw bad_input("the cell at {} has no Young's modulus; give {} or {}", text_of(simplex.point[0]),
                        keys::young.key, keys::material::young.key);
    }
    double lambda = 0;
    double mu = 0;
    simplex.integrate_coefficient(young.varies() || ratio.varies(), [&](double weight, const Point& at) {
        const double nu = ratio(at);
        if (nu <= -1 || nu >= 0.5) throw ratio.wrong_value(at, nu, "above -1 and below 0.5");
        const double twice_mu = weight * young.positive(at) / (1 + nu);
        lambda += twice_mu * nu / (is_plane_stress_ ? 1 - nu : 1 - 2 * nu);
        mu += twice_mu / 2;
    });
    return {lambda, mu};
}

void Elasticity::operator()(Index cell, const Simplex& simplex, Contribution& local) const {
    const int n = simplex.corners - 1;
    const auto [lambda, mu] = lambda_and_mu(cell, simplex);
    const std::array<Point, 4> g = simplex.gradients();
    for (int a = 0; a <= n; ++a) {
        for (int b = a; b <= n; ++b) {
            for (int i = 0; i < n; ++i) {
                for (int j = 0; j < n; ++j)
                    local.matrix[a * n + i][b * n + j] = lambda * g[a][i] * g[b][j] + mu * g[a][j] * g[b][i];
                local.matrix[a * n + i][b * n + i] += mu * dot(g[a], g[b]);
            }
        }
    }
    add_load(local, simplex, body_force_[cell]);
}

std::vector<Field> Elasticity::stresses(const Mesh& mesh, std::span<const double> displacement) const {
    const int n = mesh.dimensions;
    std::vector<Field> fields{{"von_mises"}, {"stress", 6}};
    for (Index cell = 0; cell < mesh.cells(); ++cell) {
        const Simplex simplex(mesh, mesh.cell(cell));
        const std::array<Point, 4> g = simplex.gradients();
        Tensor slope{};  // over the measure, which the parameters hold
        for (int a = 0; a <= n; ++a) {
            for (int i = 0; i < n; ++i)
                slope[i] = slope[i] + displacement[mesh.cell(cell)[a] * n + i] / simplex.measure * g[a];
        }
        const auto [lambda, mu] = lambda_and_mu(cell, simplex);
        const double bulk = lambda * (slope[0][0] + slope[1][1] + slope[2][2]);
        const Point normal{bulk + 2 * mu * slope[0][0], bulk + 2 * mu * slope[1][1],
                           is_plane_stress_ ? 0 : bulk + 2 * mu * slope[2][2]};
        const Point shear = mu * Point{slope[0][1] + slope[1][0], slope[1][2] + slope[2][1], slope[0][2] + slope[2][0]};
        const Point differences = normal - Point{normal[1], normal[2], normal[0]};
        fields[0].value.push_back(std::sqrt(dot(differences, differences) / 2 + 3 * dot(shear, shear)));
        for (const Point& part : {normal, shear})
            fields[1].value.insert(fields[1].value.end(), part.begin(), part.end());
    }
    return fields;
}

Assembler::Kernel boundary_kernel(const PlacedCondition& condition, const Mesh& mesh, const NodeLists& cells_at) {
    if (condition.kind != Condition::Kind::pressure) {
        const bool is_robin = condition.kind == Condition::Kind::robin;
        return [is_robin, formula = condition.formula](Index, const Simplex& simplex, Contribution& local) {
            if (is_robin) add_mass(local, simplex, formula);
            add_load(local, simplex, formula, is_robin ? 1 : 0);
        };
    }
    return [&, pressure = condition.formula](Index element, const Simplex& simplex, Contribution& local) {
        const int n = mesh.dimensions;
        const Nodes face = condition.patches.back()[element];
        const std::vector<Index> cells = cells_holding(mesh, cells_at, face);
        if (simplex.corners != n || cells.size() != 1) {
            throw bad_input("{} needs faces on the surface, but the element at {} has no outside", pressure.key(),
                            text_of(simplex.point[0]));
        }
        const Point normal = inward_normal(mesh, cells[0], face);
        simplex.integrate([&](double weight, const Shares& shares, const Point& at) {
            const Point force = weight * pressure(at) * normal;
            for (int r = 0; r < local.size; ++r) local.load[r] += force[r % n] * shares[r / n];
        });
    };
}

}  // namespace krylite::problems
