#include <algorithm>
#include <cmath>

#include "bench/problems/star.hpp"

namespace krylite::bench {
namespace {

using Tetrahedron = std::array<int, 4>;  ///< corners of a cell

/// Cuts a cube, and each of its faces, from the corner of least rank, so that neighbouring cubes conform.
std::array<Tetrahedron, 6> cut(const std::array<double, 8>& rank) {
    std::array<Tetrahedron, 6> pieces{};
    const auto apex = int(std::min_element(rank.begin(), rank.end()) - rank.begin());
    for (int axis = 0; axis < 3; ++axis) {
        const int u = 1 << (axis + 1) % 3;
        const int w = 1 << (axis + 2) % 3;
        const int base = apex ^ 1 << axis;
        int low = base;
        for (const int v : {base ^ u, base ^ w, base ^ u ^ w})
            if (rank[v] < rank[low]) low = v;
        pieces[2 * axis] = {apex, low, low ^ u, low ^ u ^ w};
        pieces[2 * axis + 1] = {apex, low, low ^ w, low ^ u ^ w};
    }
    return pieces;
}

/// Adds what one cell of jittered nodes gives to the Laplacian's row for its corner `own_corner`.
void add_cell(Grid grid, Point cell, int own_corner, Star<1>& star) {
    std::array<double, 8> rank{};
    std::array<Vec, 8> x{};
    for (int v = 0; v < 8; ++v) {
        const Point node = corner(cell, v);
        rank[v] = uniform(grid.key(node), 4);
        for (int r = 0; r < 3; ++r) x[v][r] = node[r] + 0.25 * (uniform(grid.key(node), 1 + r) - 0.5);
    }
    for (const Tetrahedron& t : cut(rank)) {
        const auto own = std::find(t.begin(), t.end(), own_corner) - t.begin();
        if (own == 4) continue;
        const Vec e1 = x[t[1]] - x[t[0]];
        const Vec e2 = x[t[2]] - x[t[0]];
        const Vec e3 = x[t[3]] - x[t[0]];
        std::array<Vec, 4> normal{Vec{}, cross(e2, e3), cross(e3, e1), cross(e1, e2)};
        normal[0] = Vec{} - normal[1] - normal[2] - normal[3];
        const double scale = 6 * std::abs(dot(e1, normal[1]));
        for (int v = 0; v < 4; ++v) star.at(corner(cell, t[v])) += dot(normal[own], normal[v]) / scale;
    }
}

std::vector<Index> breadth_first_order(const Csr<double>& a) {
    std::vector<Index> order{0};
    std::vector<bool> seen(a.rows);
    seen[0] = true;
    for (std::size_t head = 0; head < order.size(); ++head) {
        for (Offset k = a.row_start[order[head]]; k < a.row_start[order[head] + 1]; ++k) {
            if (seen[a.column[k]]) continue;
            seen[a.column[k]] = true;
            order.push_back(a.column[k]);
        }
    }
    return order;
}

}  // namespace

Problem tets(Grid grid) {
    const auto fill = [&](Index i, Row& row) {
        const Point node = grid.point(i);
        Star<1> star(node);
        for (int c = 0; c < 8; ++c) add_cell(grid, cell_around(node, c), 7 - c, star);
        star.append_to(row, grid);
    };
    Problem problem = on_grid(grid, by_rows(grid.size(), fill));
    renumber(problem, breadth_first_order(problem.a));
    return problem;
}

}  // namespace krylite::bench
