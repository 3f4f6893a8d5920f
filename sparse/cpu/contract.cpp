// Contraction on the CPU, in one pass: each chunk of groups writes its rows to a buffer, and those are then joined.
#include "sparse/contract.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>

namespace krylite::on_cpu {

template <class T>
DeviceCsr<T> merge_rows(Device& device, const DeviceCsr<T>& matrix, const Groups& groups, const Array<Index>& sizes,
                        const Pattern* known) {
    struct Term {
        Index column;
        T value;
    };
    const MatrixView<T> a = matrix.view();
    const PatternView members = groups.members.pattern();
    const Index* group_of = groups.of_row.data();
    const Index count = groups.count();
    DeviceCsr<T> merged{known != nullptr ? *known : Pattern{count, count, device.zeros<Offset>(Offset{count} + 1), {}},
                        {}};
    Offset* start = merged.row_start.data();

    // The buffers have room for every entry, but only the pages that are used cost anything.
    const Chunks chunks{count, greater<Offset>(256, divide_up(count, omp_get_max_threads()))};
    std::vector<Array<Term>> buffers;
    for (int chunk = 0; chunk < chunks.count; ++chunk) {
        const Offset room =
            std::accumulate(sizes.data() + chunks.begin(chunk), sizes.data() + chunks.end(chunk), Offset{0});
        buffers.push_back(device.array<Term>(room));
    }
    const Array<Index> places = device.zeros<Index>(Offset{chunks.count} * count);
    chunks.run(matrix.nonzeros(), [&](int chunk) {
        Index* place = places.data() + Offset{chunk} * count;  // one more than a column's place in the present row
        Term* row = buffers[chunk].data();
        for (auto group = Index(chunks.begin(chunk)); group < chunks.end(chunk); ++group) {
            Index length = 0;
            for (Offset m = members.begin(group); m < members.end(group); ++m) {
                for (Offset k = a.begin(members.column[m]), end = a.end(members.column[m]); k < end; ++k) {
                    const Index j = group_of[a.column[k]];
                    if (j == no_group) continue;
                    if (place[j] == 0) row[length] = {j, T(0)}, place[j] = ++length;
                    row[place[j] - 1].value += a.value[k];
                }
            }
            std::sort(row, row + length, [](const Term& u, const Term& v) { return u.column < v.column; });
            for (Index k = 0; k < length; ++k) place[row[k].column] = 0;
            if (known == nullptr) start[group] = length;
            row += length;
        }
    });
    if (known == nullptr) merged.column = device.array<Index>(device.scan(start, count));
    merged.value = device.array<T>(merged.nonzeros());
    chunks.run(merged.nonzeros(), [&](int chunk) {
        const Term* term = buffers[chunk].data();
        for (Offset k = start[chunks.begin(chunk)], end = start[chunks.end(chunk)]; k < end; ++k, ++term)
            merged.column.data()[k] = term->column, merged.value.data()[k] = term->value;
    });
    return merged;
}

#define INSTANTIATE(T) \
    template DeviceCsr<T> merge_rows(Device&, const DeviceCsr<T>&, const Groups&, const Array<Index>&, const Pattern*);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_cpu
