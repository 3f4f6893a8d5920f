#include "sparse/contract.hpp"

#include "core/algorithms.hpp"
#include "sparse/multiply.hpp"
#include "sparse/row_writer.hpp"
#include "sparse/transpose.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// One thread merges each group's rows. That costs the square of their length, so long ones take the general product.
constexpr double longest_merged = 1500;

/// The lowest distinct columns that it is given, in order, and their sums if those are wanted.
template <class T, bool WithSums>
struct Window {
    static constexpr int room = 96;

    Index column[room];
    Wide<T> sum[WithSums ? room : 1];

    /// Returns the new size.
    KRYLITE_ON_DEVICE int add(int size, Index j, const T* value) {
        int place = size;
        while (place > 0 && column[place - 1] > j) --place;
        if (place > 0 && column[place - 1] == j) {
            if constexpr (WithSums) sum[place - 1] += Wide<T>(*value);
            return size;
        }
        if (place == room) return size;
        for (int k = lesser(size, room - 1); k > place; --k) {
            column[k] = column[k - 1];
            if constexpr (WithSums) sum[k] = sum[k - 1];
        }
        column[place] = j;
        if constexpr (WithSums) sum[place] = Wide<T>(*value);
        return lesser(size + 1, room);
    }
};

template <class T>
struct Merger {
    MatrixView<T> a;
    PatternView members;
    const Index* group_of;

    /// Returns the length of the group's row. With sums, it also writes the row.
    template <bool WithSums>
    KRYLITE_ON_DEVICE Index merge(Index group, Index* column, T* value) const {
        Window<T, WithSums> window;
        Index length = 0;
        for (Index done = no_group;; done = window.column[window.room - 1]) {
            int size = 0;
            for (Offset m = members.begin(group), last = members.end(group); m < last; ++m) {
                const Index i = members.column[m];
                for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
                    const Index j = load(group_of + load(a.column + k));
                    if (j > done) size = window.add(size, j, a.value + k);
                }
            }
            if constexpr (WithSums) {
                for (int k = 0; k < size; ++k)
                    column[length + k] = window.column[k], value[length + k] = T(window.sum[k]);
            }
            length += size;
            if (size < window.room) return length;
        }
    }
};

bool has_long_group(Device& device, PatternView a, PatternView members) {
    return longest_merged < device.largest(
                                members.rows,
                                [=] KRYLITE_FN(Index group) {
                                    Offset entries = 0;
                                    for (Offset m = members.begin(group); m < members.end(group); ++m)
                                        entries += a.length(members.column[m]);
                                    return double(entries);
                                });
}

}  // namespace

Groups groups_of(Device& device, const Array<Index>& of_row, Index count) {
    const auto rows = Index(of_row.size());
    const Index* group = of_row.data();
    Array<Index> keys =
        tabulate<Index>(device, rows, [=] KRYLITE_FN(Index i) { return group[i] == no_group ? count : group[i]; });
    const Array<Index> order = sort_with_order(device, keys, count);
    const Array<Offset> starts = device.array<Offset>(Offset{count} + 1);
    const Index* key = keys.data();
    Offset* start = starts.data();
    device.for_each(Offset{rows} + 1, [=] KRYLITE_FN(Offset k) {
        for (Index g = k > 0 ? key[k - 1] + 1 : 0; g <= (k < rows ? key[k] : count); ++g) start[g] = k;
    });
    return {of_row, {count, rows, starts, order}};
}

template <class T>
DeviceCsr<T> indicator_of(Device& device, const Groups& groups) {
    const Index* group = groups.of_row.data();
    return collect_rows<T>(device, groups.members.columns, groups.count(),
                           [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
                               writer.begin(i);
                               if (group[i] != no_group) writer.add(T(1), group[i]);
                           });
}

template <class T>
DeviceCsr<T> contract(Device& device, const DeviceCsr<T>& matrix, const Groups& groups, const Pattern* known) {
    if (has_long_group(device, matrix.pattern(), groups.members.pattern())) {
        const DeviceCsr<T> t = indicator_of<T>(device, groups);
        return multiply(device, transpose(device, t), multiply(device, matrix, t));
    }
    const Merger<T> merger{matrix.view(), groups.members.pattern(), groups.of_row.data()};
    const Index count = groups.count();
    const double walk = double(matrix.nonzeros()) / greater(count, 1) * (sizeof(T) + sizeof(Index));
    DeviceCsr<T> merged{known != nullptr ? *known : Pattern{}, {}};
    if (known == nullptr) {
        const Starts rows = starts_of(
            device, count, [=] KRYLITE_FN(Index g) { return merger.template merge<false>(g, nullptr, nullptr); },
            walk / 2);
        merged = {{count, count, rows.start, device.array<Index>(rows.total)}, {}};
    }
    merged.value = device.array<T>(merged.nonzeros());
    const Offset* start = merged.row_start.data();
    Index* column = merged.column.data();
    T* value = merged.value.data();
    device.for_each(
        count, [=] KRYLITE_FN(Index g) { merger.template merge<true>(g, column + start[g], value + start[g]); }, walk);
    return merged;
}

#define INSTANTIATE(T)                                             \
    template DeviceCsr<T> indicator_of<T>(Device&, const Groups&); \
    template DeviceCsr<T> contract(Device&, const DeviceCsr<T>&, const Groups&, const Pattern*);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
