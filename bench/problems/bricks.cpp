#include <cmath>
#include <numbers>

#include "bench/problems/star.hpp"

namespace krylite::bench {
namespace {

using Tensor = std::array<Vec, 3>;
constexpr Vec edges{1, 1.1, 1.25};

/// The gradient of a brick's trilinear shape function a at Gauss point q.
Vec shape_gradient(int a, int q) {
    Vec gradient{};
    for (int r = 0; r < 3; ++r) {
        gradient[r] = (a >> r & 1 ? 1 : -1) / edges[r];
        for (int t = 0; t < 3; ++t)
            if (t != r) gradient[r] *= 0.5 + ((a ^ q) >> t & 1 ? -0.5 : 0.5) / std::numbers::sqrt3;
    }
    return gradient;
}

/// Entry [r][s] is the integral of dN_a/dx_r * dN_b/dx_s over a brick.
Tensor gradient_products(int a, int b) {
    Tensor m{};
    for (int q = 0; q < 8; ++q) {
        const Vec u = shape_gradient(a, q);
        const Vec v = shape_gradient(b, q);
        for (int r = 0; r < 3; ++r)
            for (int s = 0; s < 3; ++s) m[r][s] += u[r] * v[s] * (edges[0] * edges[1] * edges[2] / 8);
    }
    return m;
}

double trace(const Tensor& m) { return m[0][0] + m[1][1] + m[2][2]; }

/// Trilinear elements with one random coefficient a cell; `present` says which cells exist.
template <int Block, class Present, class Entry>
Problem bricks(Grid grid, Present present, Entry entry) {
    std::array<std::array<Tensor, 8>, 8> products{};
    for (int a = 0; a < 8; ++a)
        for (int b = 0; b < 8; ++b) products[a][b] = gradient_products(a, b);
    const auto fill = [&](Index i, Row& row) {
        const Point node = grid.point(i / Block);
        Star<Block> star(node);
        for (int c = 0; c < 8; ++c) {
            const Point cell = cell_around(node, c);
            if (!present(cell)) continue;
            const double k = std::pow(10.0, uniform(grid.key(cell)));
            for (int b = 0; b < 8; ++b)
                for (int s = 0; s < Block; ++s)
                    star.at(corner(cell, b), s) += k * entry(products[7 - c][b], i % Block, s);
        }
        star.append_to(row, grid);
    };
    return on_grid(grid, by_rows(Block * grid.size(), fill), Block);
}

}  // namespace

Problem diffusion27(Grid grid) {
    return bricks<1>(grid, [](Point) { return true; }, [](const Tensor& m, int, int) { return trace(m); });
}

Problem elasticity(Grid grid) {
    constexpr double nu = 0.3;
    constexpr double mu = 0.5 / (1 + nu);
    constexpr double lambda = nu / ((1 + nu) * (1 - 2 * nu));
    // The layer of cells under the grid is present, which clamps that face.
    const auto present = [last = grid.n - 1](Point c) {
        return c[0] >= 0 && c[1] >= 0 && c[0] < last && c[1] < last && c[2] < last;
    };
    return bricks<3>(grid, present, [](const Tensor& m, int r, int s) {
        return lambda * m[r][s] + mu * m[s][r] + (r == s ? mu * trace(m) : 0);
    });
}

}  // namespace krylite::bench
