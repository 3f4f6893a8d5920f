#include "sparse/algebra/permute.hpp"

#include "sparse/algebra/row_sort.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// The permuted pattern, with each row's entries still in their old order.
Pattern renumbered(const Device& device, const Pattern& pattern, const Index* old_row,
                   const Array<Index>& column_order) {
    const PatternView a = pattern.pattern();
    const Starts rows = starts_of(device, a.rows, [=] KRYLITE_FN(Index i) { return a.length(old_row[i]); });
    Pattern result{a.rows, a.columns, rows.start, device.array<Index>(rows.total)};
    const Array<Index> new_columns = inverse_of(device, column_order);
    const Index* new_column = new_columns.data();
    const Offset* start = rows.start.data();
    Index* column = result.column.data();
    for_each_nonzero(device, result, [=] KRYLITE_FN(Index i, Offset k) {
        column[k] = new_column[a.column[a.begin(old_row[i]) + (k - start[i])]];
    });
    return result;
}

}  // namespace

template <class T>
DeviceCsr<T> permute(const Device& device, const DeviceCsr<T>& a, const Array<Index>& row_order,
                     const Array<Index>& column_order) {
    const Index* old_row = row_order.data();
    const Pattern unsorted = renumbered(device, a, old_row, column_order);
    DeviceCsr<T> result{{a.rows, a.columns, unsorted.row_start, device.array<Index>(a.nonzeros())},
                        device.array<T>(a.nonzeros())};
    const MatrixView<T> old = a.view();
    const PatternView moved = unsorted.pattern();
    Index* column = result.column.data();
    T* value = result.value.data();
    sort_rows(device, unsorted, [=] KRYLITE_FN(Index i, Offset from, Offset to) {
        column[to] = moved.column[from];
        value[to] = old.value[old.begin(old_row[i]) + (from - moved.begin(i))];
    });
    return result;
}

KRYLITE_INSTANTIATE(permute)

}  // namespace krylite::KRYLITE_DEVICE
