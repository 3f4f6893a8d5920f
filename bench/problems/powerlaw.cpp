#include <algorithm>
#include <cmath>

#include "bench/problems/generators.hpp"

namespace krylite::bench {
namespace {

/// Three columns in four lie near the diagonal.
std::vector<Index> random_columns(Index row, Index n) {
    const auto length = Index(std::min(n / 20.0, 4 * std::pow(1 - uniform(row), -0.7)));
    std::vector<Index> columns(length);
    for (Index k = 0; k < length; ++k) {
        const std::uint64_t key = std::uint64_t(row) << 20 | std::uint64_t(k);
        const double u = uniform(key, 1);
        const Offset near = row + Offset((u - 0.5) * (2000 + 8.0 * length)) + 4 * Offset(n) + 2000;
        columns[k] = uniform(key, 2) < 0.75 ? Index(near % n) : Index(u * n);
    }
    std::sort(columns.begin(), columns.end());
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    return columns;
}

}  // namespace

Problem powerlaw(Grid line) {
    const auto fill = [n = line.n](Index i, Row& row) {
        double diagonal = 0.1;
        for (const Index j : random_columns(i, n)) {
            if (j == i) continue;
            row.emplace_back(j, -uniform(std::uint64_t(i) * n + j, 3));
            diagonal -= row.back().second;
        }
        row.emplace_back(i, diagonal);
    };
    Problem problem = on_grid(line, by_rows(line.n, fill));
    problem.symmetric = false;
    return problem;
}

}  // namespace krylite::bench
