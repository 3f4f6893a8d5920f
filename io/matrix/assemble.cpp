#include "io/matrix/assemble.hpp"

#include <atomic>
#include <functional>
#include <numeric>
#include <span>

#include "core/error.hpp"
#include "core/parallel.hpp"

namespace krylite::io {
namespace {

/// Calls visit(row, column, value) for every entry. A row is visited by one thread, in the file's order, so no atomics
/// are needed. Files are mostly sorted, which lets a thread pass over the runs that hold none of its rows.
template <class T, class Visit>
void for_each_entry(Index rows, const std::vector<Triplets<T>>& runs, Symmetry symmetry, Visit visit) {
    const auto bands = std::min(thread_count(), runs.size());
    parallel_tasks(bands, [&](std::size_t band) {
        const auto begin = static_cast<Index>(rows * band / bands);
        const auto end = static_cast<Index>(rows * (band + 1) / bands);
        for (const Triplets<T>& run : runs) {
            if (run.row_bounds.meets(begin, end)) {
                for (std::size_t k = 0; k < run.row.size(); ++k) {
                    if (run.row[k] >= begin && run.row[k] < end) visit(run.row[k], run.column[k], run.value[k]);
                }
            }
            if (symmetry == Symmetry::general || !run.column_bounds.meets(begin, end)) continue;
            for (std::size_t k = 0; k < run.row.size(); ++k) {
                if (run.column[k] < begin || run.column[k] >= end || run.column[k] == run.row[k]) continue;
                visit(run.column[k], run.row[k], mirrored(run.value[k], symmetry));
            }
        }
    });
}

constexpr Index vacant = -1;

template <class T>
struct RowEntry {
    Index column;
    std::size_t position;
    T value;
};

/// Marks the places that repeated entries leave as `vacant`, and returns whether there are any.
template <class T>
bool sort_and_sum_row(std::span<Index> column, std::span<T> value, std::vector<RowEntry<T>>& scratch) {
    if (std::ranges::adjacent_find(column, std::greater_equal{}) == column.end()) return false;
    scratch.clear();
    for (std::size_t k = 0; k < column.size(); ++k) scratch.push_back({column[k], k, value[k]});
    std::ranges::sort(scratch, {}, [](const RowEntry<T>& entry) { return std::pair(entry.column, entry.position); });
    std::size_t kept = 0;
    for (const RowEntry<T>& entry : scratch) {
        if (kept > 0 && column[kept - 1] == entry.column) {
            value[kept - 1] += entry.value;
            if (!is_finite(value[kept - 1])) {
                throw bad_input("repeated entries in column {} add up to infinity", entry.column + 1);
            }
        } else {
            column[kept] = entry.column;
            value[kept++] = entry.value;
        }
    }
    std::ranges::fill(column.subspan(kept), vacant);
    return kept < column.size();
}

template <class T>
void close_vacancies(Csr<T>& a) {
    Offset kept = 0;
    Offset k = 0;
    for (Index row = 0; row < a.rows; ++row) {
        for (; k < a.row_start[row + 1]; ++k) {
            if (a.column[k] == vacant) continue;
            a.column[kept] = a.column[k];
            a.value[kept++] = a.value[k];
        }
        a.row_start[row + 1] = kept;
    }
    a.column.resize(kept);
    a.column.shrink_to_fit();
    a.value.resize(kept);
    a.value.shrink_to_fit();
}

}  // namespace

template <class T>
void sort_and_sum_rows(Csr<T>& a) {
    std::atomic<bool> has_vacancies = false;
    parallel_ranges(a.rows, [&](std::size_t begin, std::size_t end) {
        std::vector<RowEntry<T>> scratch;
        for (std::size_t row = begin; row < end; ++row) {
            const Offset start = a.row_start[row];
            const auto length = static_cast<std::size_t>(a.row_start[row + 1] - start);
            if (sort_and_sum_row<T>({a.column.data() + start, length}, {a.value.data() + start, length}, scratch)) {
                has_vacancies.store(true, std::memory_order_relaxed);
            }
        }
    });
    if (has_vacancies) close_vacancies(a);
}

template <class T>
Csr<T> assemble(Index rows, Index columns, std::vector<Triplets<T>> runs, Symmetry symmetry) {
    // Counting two places up leaves row i's start at i + 1, from where placing its entries moves it to row i + 1's.
    Csr<T> a{rows, columns, large_array<Offset>(static_cast<std::size_t>(rows) + 2), {}, {}};
    Offset* const count = a.row_start.data() + 2;
    for_each_entry(rows, runs, symmetry, [=](Index row, Index, T) { ++count[row]; });
    std::partial_sum(a.row_start.begin(), a.row_start.end(), a.row_start.begin());
    a.column = large_array<Index>(a.nonzeros());
    a.value = large_array<T>(a.nonzeros());
    a.row_start.pop_back();

    Offset* const next = a.row_start.data() + 1;
    for_each_entry(rows, runs, symmetry, [&](Index row, Index column, T value) {
        const Offset position = next[row]++;
        a.column[position] = column;
        a.value[position] = value;
    });
    runs.clear();
    sort_and_sum_rows(a);
    return a;
}

template Csr<double> assemble(Index, Index, std::vector<Triplets<double>>, Symmetry);
template Csr<ComplexDouble> assemble(Index, Index, std::vector<Triplets<ComplexDouble>>, Symmetry);
template void sort_and_sum_rows(Csr<double>&);
template void sort_and_sum_rows(Csr<ComplexDouble>&);

}  // namespace krylite::io
