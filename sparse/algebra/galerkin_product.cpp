#include "sparse/algebra/galerkin_product.hpp"

#include "core/algorithms.hpp"
#include "sparse/algebra/multiply.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// On a GPU, merging a group's rows costs the square of their length, so long ones take the general product.
constexpr double longest_merged = 20000;

}  // namespace

Groups groups_of(const Device& device, const Array<Index>& of_row, Index count) {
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
DeviceCsr<T> indicator_of(const Device& device, const Groups& groups) {
    const Index* group = groups.of_row.data();
    return collect_rows<T>(device, groups.members.columns, groups.count(),
                           [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
                               writer.begin(i);
                               if (group[i] != no_group) writer.add(T(1), group[i]);
                           });
}

template <class T>
DeviceCsr<T> summation_of(const Device& device, const Groups& groups) {
    return {groups.members, tabulate<T>(device, groups.members.nonzeros(), [] KRYLITE_FN(Offset) { return T(1); })};
}

template <class T>
DeviceCsr<T> galerkin_product(const Device& device, const DeviceCsr<T>& matrix, const Groups& groups,
                              const Pattern* known) {
    const PatternView a = matrix.pattern();
    const PatternView members = groups.members.pattern();
    const Array<Index> sizes = device.array<Index>(members.rows);
    Index* size = sizes.data();
    const double longest = device.largest(members.rows, [=] KRYLITE_FN(Index group) {
        Offset entries = 0;
        for (Offset m = members.begin(group); m < members.end(group); ++m) entries += a.length(members.column[m]);
        size[group] = Index(entries);
        return double(entries);
    });
    if (longest <= longest_merged) return merge_rows(device, matrix, groups, sizes, known);
    return multiply(device, summation_of<T>(device, groups), multiply(device, matrix, indicator_of<T>(device, groups)));
}

KRYLITE_INSTANTIATE(indicator_of)
KRYLITE_INSTANTIATE(summation_of)
KRYLITE_INSTANTIATE(galerkin_product)

}  // namespace krylite::KRYLITE_DEVICE
