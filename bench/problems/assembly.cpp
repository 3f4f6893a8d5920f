#include <algorithm>

#include "bench/problems/generators.hpp"
#include "core/parallel.hpp"
#include "io/matrix/assemble.hpp"

namespace krylite::bench {

Csr<double> by_rows(Index rows, const std::function<void(Index, Row&)>& fill) {
    constexpr Offset run_rows = 4096;
    std::vector<io::Triplets<double>> runs(divide_up(rows, run_rows));
    parallel_tasks(runs.size(), [&](Offset run) {
        Row row;
        for (Offset i = run * run_rows; i < std::min<Offset>(rows, (run + 1) * run_rows); ++i) {
            row.clear();
            fill(Index(i), row);
            // Repeats are then summed by ascending value, which keeps a symmetric matrix exactly so.
            std::ranges::sort(row);
            for (const auto& [column, value] : row) runs[run].add(Index(i), column, value);
        }
    });
    return io::assemble(rows, rows, std::move(runs), io::Symmetry::general);
}

Problem on_grid(Grid grid, Csr<double> a, int block) {
    Problem problem;
    problem.a = std::move(a);
    problem.grid = grid;
    problem.block = block;
    problem.site.resize(problem.a.rows);
    for (Index i = 0; i < problem.a.rows; ++i) problem.site[i] = i / block;
    return problem;
}

void renumber(Problem& problem, const std::vector<Index>& order) {
    const Csr<double>& a = problem.a;
    const auto rows = Index(order.size());
    std::vector<Index> place(a.rows, -1);
    std::vector<Index> site(rows);
#pragma omp parallel for
    for (Index i = 0; i < rows; ++i) {
        place[order[i]] = i;
        site[i] = problem.site[order[i]];
    }
    problem.site = std::move(site);
    problem.a = by_rows(rows, [&](Index i, Row& row) {
        for (Offset k = a.row_start[order[i]]; k < a.row_start[order[i] + 1]; ++k)
            if (place[a.column[k]] >= 0) row.emplace_back(place[a.column[k]], a.value[k]);
    });
}

}  // namespace krylite::bench
