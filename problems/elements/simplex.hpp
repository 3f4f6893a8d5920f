// One linear element: its shape functions, and integrals over it.
#pragma once

#include "problems/formula.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::problems {

/// The value of each corner's shape function at a point.
using Shares = std::array<double, 4>;

class Simplex {
public:
    Simplex(const Mesh& mesh, Nodes nodes) : corners(static_cast<int>(nodes.size())), measure(mesh.measure(nodes)) {
        for (int a = 0; a < corners; ++a) point[a] = mesh.points[nodes[a]];
    }

    int corners;
    double measure;
    std::array<Point, 4> point{};

    [[nodiscard]] Point at(const Shares& shares) const {
        return shares[0] * point[0] + shares[1] * point[1] + shares[2] * point[2] + shares[3] * point[3];
    }

    /// A cell's edges from corner 0, and unit vectors along the axes that it lacks.
    [[nodiscard]] std::array<Point, 3> edges() const {
        std::array<Point, 3> edge{Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}};
        for (int a = 1; a < corners; ++a) edge[a - 1] = point[a] - point[0];
        return edge;
    }

    /// Of a cell's shape functions.
    [[nodiscard]] std::array<Point, 4> gradients() const {
        const auto [a, b, c] = edges();
        const double scale = 1 / dot(cross(a, b), c);
        std::array<Point, 4> gradient{Point{}, scale * cross(b, c), scale * cross(c, a), scale * cross(a, b)};
        for (int i = 1; i < corners; ++i) gradient[0] = gradient[0] - gradient[i];
        return gradient;
    }

    /// Calls visit(weight, shares, point) once near each corner. The rule is exact for quadratics.
    template <class Visit>
    void integrate(Visit visit) const {
        // (1 - 1 / sqrt(corners + 1)) / corners
        constexpr Shares far_shares{0, 0.21132486540518712, 1.0 / 6, 0.13819660112501052};
        const double far = far_shares[corners - 1];
        for (int near = 0; near < corners; ++near) {
            Shares shares{};
            for (int a = 0; a < corners; ++a) shares[a] = a == near ? 1 - (corners - 1) * far : far;
            visit(measure / corners, shares, at(shares));
        }
    }

    /// The same for a coefficient, as visit(weight, point). One point is enough unless it `varies`.
    template <class Visit>
    void integrate_coefficient(bool varies, Visit visit) const {
        if (!varies) return visit(measure, point[0]);
        integrate([&](double weight, const Shares&, const Point& at) { visit(weight, at); });
    }
};

}  // namespace krylite::problems
