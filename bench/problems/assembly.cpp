#include <algorithm>
#include <numeric>

#include "bench/problems/generators.hpp"

namespace krylite::bench {
namespace {

/// Appends the entries of `row` by ascending column, summing repeats, and returns their number.
Offset append_sorted(Row& row, Row& entries) {
    std::sort(row.begin(), row.end());
    const std::size_t first = entries.size();
    for (const auto& entry : row) {
        if (entries.size() > first && entries.back().first == entry.first)
            entries.back().second += entry.second;
        else
            entries.push_back(entry);
    }
    return Offset(entries.size() - first);
}

}  // namespace

Csr<double> by_rows(Index rows, const std::function<void(Index, Row&)>& fill) {
    constexpr Offset chunk = 4096;
    std::vector<Row> parts((rows + chunk - 1) / chunk);
    Csr<double> a;
    a.rows = a.columns = rows;
    a.row_start.assign(rows + 1, 0);
#pragma omp parallel
    {
        Row row;
        Row entries;
#pragma omp for schedule(dynamic)
        for (Offset part = 0; part < std::ssize(parts); ++part) {
            entries.clear();
            for (Offset i = part * chunk; i < std::min<Offset>(rows, (part + 1) * chunk); ++i) {
                row.clear();
                fill(Index(i), row);
                a.row_start[i + 1] = append_sorted(row, entries);
            }
            parts[part] = entries;
        }
    }
    std::partial_sum(a.row_start.begin(), a.row_start.end(), a.row_start.begin());
#pragma omp parallel sections
    {
#pragma omp section
        a.column.resize(a.nonzeros());
#pragma omp section
        a.value.resize(a.nonzeros());
    }
#pragma omp parallel for
    for (Offset part = 0; part < std::ssize(parts); ++part) {
        Offset k = a.row_start[part * chunk];
        for (const auto& entry : std::exchange(parts[part], {})) {
            a.column[k] = entry.first;
            a.value[k++] = entry.second;
        }
    }
    return a;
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
