// A counting sort by column, in which each thread has counters of its own for a range of rows.
#include "sparse/algebra/transpose.hpp"

#include <omp.h>

#include "core/algorithms.hpp"

namespace krylite::on_cpu {

TransposedPattern transpose_pattern(const Device& device, const Pattern& a) {
    const PatternView rows = a.pattern();
    // The counters must not outweigh the entries.
    const Offset parts = lesser<Offset>(omp_get_max_threads(), 1 + a.nonzeros() / greater(a.columns, 1));
    const Chunks chunks{a.rows, greater<Offset>(1, divide_up(a.rows, parts))};
    const Array<Index> counters = device.zeros<Index>(Offset{chunks.count} * a.columns);
    const auto counters_of = [&](int chunk) { return counters.data() + Offset{chunk} * a.columns; };
    chunks.run(a.nonzeros() / 8, [&](int chunk) {
        Index* count = counters_of(chunk);
        for (Offset k = rows.row_start[chunks.begin(chunk)], end = rows.row_start[chunks.end(chunk)]; k < end; ++k)
            ++count[rows.column[k]];
    });
    const Starts starts = starts_of(device, a.columns, [&](Index j) {
        Index before = 0;
        for (int chunk = 0; chunk < chunks.count; ++chunk) before += std::exchange(counters_of(chunk)[j], before);
        return before;
    });
    TransposedPattern result{{a.columns, a.rows, starts.start, device.array<Index>(starts.total)},
                             device.array<Offset>(starts.total)};
    chunks.run(starts.total / 8, [&](int chunk) {
        Index* next = counters_of(chunk);
        const Offset* start = starts.start.data();
        Index* column = result.column.data();
        Offset* source = result.source.data();
        for (auto i = Index(chunks.begin(chunk)); i < chunks.end(chunk); ++i) {
            for (Offset k = rows.begin(i), end = rows.end(i); k < end; ++k) {
                const Offset to = start[rows.column[k]] + next[rows.column[k]]++;
                column[to] = i;
                source[to] = k;
            }
        }
    });
    return result;
}

}  // namespace krylite::on_cpu
