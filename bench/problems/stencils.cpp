#include <algorithm>
#include <cmath>

#include "bench/problems/generators.hpp"

namespace krylite::bench {
namespace {

/// Harmonic means of the coefficient on the faces, an upwinded wind, and a zero Dirichlet boundary.
template <class Coefficient, class Wind>
Problem finite_volumes(Grid grid, Coefficient coefficient, Wind wind, Vec stretch = {1, 1, 1}) {
    std::vector<double> k(grid.size());
#pragma omp parallel for
    for (Index i = 0; i < grid.size(); ++i) k[i] = coefficient(i);
    const auto fill = [&](Index i, Row& row) {
        const Point p = grid.point(i);
        const Vec w = wind(p);
        double diagonal = 0;
        for (int axis = 0; axis < grid.dimensions; ++axis) {
            for (const int side : {-1, 1}) {
                Point q = p;
                q[axis] += side;
                const double other = grid.holds(q) ? k[grid.index(q)] : k[i];
                const double face =
                    stretch[axis] * 2 * (k[i] * other) / (k[i] + other) + std::max(0.0, -side * w[axis]);
                diagonal += face;
                if (grid.holds(q)) row.emplace_back(grid.index(q), -face);
            }
        }
        row.emplace_back(i, diagonal);
    };
    return on_grid(grid, by_rows(grid.size(), fill));
}

constexpr auto still = [](Point) { return Vec{}; };

}  // namespace

Problem poisson(Grid grid) {
    return finite_volumes(grid, [](Index) { return 1.0; }, still);
}

Problem diffusion(Grid grid) {
    return finite_volumes(grid, [](Index i) { return std::pow(10.0, 2 * uniform(i)); }, still);
}

Problem anisotropic(Grid grid) {
    return finite_volumes(grid, [](Index) { return 1.0; }, still, {1, 1000, 1});
}

/// Seven boxes along each axis, a third of them a million times as conductive as the rest.
Problem jumps(Grid grid) {
    const auto coefficient = [grid](Index i) {
        const Point p = grid.point(i);
        return uniform(Grid{7}.index({7 * p[0] / grid.n, 7 * p[1] / grid.n, 7 * p[2] / grid.n})) < 1.0 / 3 ? 1e6 : 1.0;
    };
    return finite_volumes(grid, coefficient, still);
}

Problem convection(Grid grid) {
    const auto wind = [n = grid.n](Point p) {
        const double x = 2 * (p[0] + 0.5) / n - 1;
        const double y = 2 * (p[1] + 0.5) / n - 1;
        const double speed = 64.0 / n;
        return Vec{speed * 2 * y * (1 - x * x), -speed * 2 * x * (1 - y * y), speed * 0.5};
    };
    Problem problem = finite_volumes(grid, [](Index i) { return 1 + uniform(i); }, wind);
    problem.symmetric = false;
    return problem;
}

}  // namespace krylite::bench
