#include <algorithm>
#include <numeric>

#include "bench/problems/generators.hpp"

namespace krylite::bench {
namespace {

bool on_boundary(const Problem& problem, Index row) {
    const Point p = problem.grid.point(problem.site[row]);
    return std::any_of(p.begin(), p.begin() + problem.grid.dimensions,
                       [&](int c) { return c == 0 || c == problem.grid.n - 1; });
}

/// Marks the rows whose points lie in the grid's inscribed ball.
std::vector<char> rows_in_ball(const Problem& problem) {
    const double radius = problem.grid.n / 2.0;
    std::vector<char> inside(problem.a.rows);
#pragma omp parallel for
    for (Index i = 0; i < problem.a.rows; ++i) {
        const Point p = problem.grid.point(problem.site[i]);
        double square = 0;
        for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
            const double distance = p[axis] + 0.5 - radius;
            square += distance * distance;
        }
        inside[i] = char(square <= radius * radius);
    }
    return inside;
}

void copy_row(const Csr<double>& a, Index i, Row& row) {
    for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) row.emplace_back(a.column[k], a.value[k]);
}

}  // namespace

void fix_boundary_rows(Problem& problem) {
    problem.a = by_rows(problem.a.rows, [&](Index i, Row& row) {
        if (on_boundary(problem, i))
            row.emplace_back(i, 1.0);
        else
            copy_row(problem.a, i, row);
    });
    problem.block = 1;
    problem.symmetric = false;
}

void add_far_entries(Problem& problem) {
    struct Link {
        Index from, to;
        double weight;
    };
    const Index rows = problem.a.rows;
    std::vector<Link> links;
    for (Index i = 0; i < rows; ++i) {
        if (uniform(i, 5) >= 1e-3) continue;
        for (int k = 0; k < 3; ++k) {
            const std::uint64_t key = 3 * std::uint64_t(i) + k;
            const auto j = Index(uniform(key, 6) * rows);
            const double weight = 0.1 + uniform(key, 4);
            links.push_back({i, j, weight});
            links.push_back({j, i, weight});
        }
    }
    std::ranges::stable_sort(links, {}, &Link::from);
    // Each link is a spring, which keeps a definite matrix definite.
    problem.a = by_rows(rows, [&](Index i, Row& row) {
        copy_row(problem.a, i, row);
        for (auto link = std::ranges::lower_bound(links, i, {}, &Link::from); link != links.end() && link->from == i;
             ++link) {
            row.emplace_back(link->to, -link->weight);
            row.emplace_back(i, link->weight);
        }
    });
    problem.block = 1;
}

void keep_ball(Problem& problem) {
    const std::vector<char> inside = rows_in_ball(problem);
    std::vector<Index> kept;
    for (Index i = 0; i < problem.a.rows; ++i)
        if (inside[i]) kept.push_back(i);
    renumber(problem, kept);
}

void decouple_outside(Problem& problem) {
    const std::vector<char> inside = rows_in_ball(problem);
    problem.a = by_rows(problem.a.rows, [&](Index i, Row& row) {
        if (inside[i]) {
            copy_row(problem.a, i, row);
            std::erase_if(row, [&](const auto& entry) { return !inside[entry.first]; });
        } else {
            row.emplace_back(i, 1.0);
        }
    });
    problem.block = 1;
}

void shuffle(Problem& problem) {
    std::vector<Index> order(problem.a.rows);
    std::iota(order.begin(), order.end(), 0);
    // Not std::shuffle, whose result differs between standard libraries.
    for (Index i = problem.a.rows - 1; i > 0; --i) std::swap(order[i], order[Index(uniform(i, 6) * (i + 1))]);
    renumber(problem, order);
    problem.block = 1;
}

}  // namespace krylite::bench
