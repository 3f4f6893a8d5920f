// GalerkinRows on the CPU, in one pass: each chunk of groups writes its rows to a buffer, and those are then joined.
#include "sparse/algebra/galerkin_product.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "sparse/algebra/cpu/short_sort.hpp"

namespace krylite::on_cpu {

namespace {

/// What one thread works with. `sum` and `is_met` have a place for each group, and one before them for `no_group`.
template <class T>
struct Buffers {
    Array<Index> column;
    Array<T> value, sum;
    Array<bool> is_met;
};

template <class T>
KRYLITE_HOT void merge_groups(const MatrixView<T> a, const Groups& groups, Index first, Index last,
                              const Buffers<T>& own, Offset* lengths) {
    const PatternView members = groups.members.pattern();
    const Index* group_of = groups.of_row.data();
    Index* column = own.column.data();
    T* value = own.value.data();
    T* sum = own.sum.data() + 1;
    bool* is_met = own.is_met.data() + 1;
    is_met[no_group] = true;
    for (Index group = first; group < last; ++group) {
        Offset length = 0;
        for (Offset m = members.begin(group); m < members.end(group); ++m) {
            for (Offset k = a.begin(members.column[m]), end = a.end(members.column[m]); k < end; ++k) {
                const Index j = group_of[a.column[k]];
                column[length] = j;
                length += 1 - int(std::exchange(is_met[j], true));
                sum[j] += a.value[k];
            }
        }
        sort_distinct(column, length);
        for (Offset k = 0; k < length; ++k, ++column) {
            *value++ = std::exchange(sum[*column], T(0));
            is_met[*column] = false;
        }
        if (lengths != nullptr) lengths[group] = length;
    }
}

}  // namespace

template <class T>
DeviceCsr<T> merge_rows(const Device& device, const DeviceCsr<T>& matrix, const Groups& groups,
                        const Array<Index>& sizes, const Pattern* known) {
    const Index count = groups.count();
    DeviceCsr<T> merged{known != nullptr ? *known : Pattern{count, count, device.zeros<Offset>(Offset{count} + 1), {}},
                        {}};
    Offset* start = merged.row_start.data();

    // The buffers have room for every entry, but only the pages that are used cost anything.
    const Offset threads = lesser<Offset>(omp_get_max_threads(), 1 + matrix.nonzeros() / greater(count, 1));
    const Chunks chunks{count, greater<Offset>(256, divide_up(count, threads))};
    std::vector<Buffers<T>> buffers;
    for (int chunk = 0; chunk < chunks.count; ++chunk) {
        const Offset room =
            std::accumulate(sizes.data() + chunks.begin(chunk), sizes.data() + chunks.end(chunk), Offset{0});
        buffers.push_back({device.array<Index>(room), device.array<T>(room), device.zeros<T>(Offset{count} + 1),
                           device.zeros<bool>(Offset{count} + 1)});
    }
    chunks.run(matrix.nonzeros() / 4, [&](int chunk) {
        merge_groups(matrix.view(), groups, Index(chunks.begin(chunk)), Index(chunks.end(chunk)), buffers[chunk],
                     known == nullptr ? start : nullptr);
    });
    if (known == nullptr) merged.column = device.array<Index>(device.scan(start, count));
    merged.value = device.array<T>(merged.nonzeros());
    chunks.run(merged.nonzeros(), [&](int chunk) {
        const Offset first = start[chunks.begin(chunk)], size = start[chunks.end(chunk)] - first;
        std::copy_n(buffers[chunk].column.data(), size, merged.column.data() + first);
        std::copy_n(buffers[chunk].value.data(), size, merged.value.data() + first);
    });
    return merged;
}

KRYLITE_INSTANTIATE(merge_rows)

}  // namespace krylite::on_cpu
