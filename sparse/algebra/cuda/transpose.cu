#include "sparse/algebra/transpose.hpp"

#include "core/algorithms.hpp"

namespace krylite::on_gpu {

namespace {

/// A stable sort by column leaves the rows of each column ascending. I holds any position.
template <class I>
TransposedPattern sort_by_column(const Device& device, const Pattern& a) {
    const Offset nonzeros = a.nonzeros();
    const Index* old_column = a.column.data();
    TransposedPattern result{{a.columns, a.rows, {}, {}}, {}};

    Array<I> keys = tabulate<I>(device, nonzeros, [=] KRYLITE_FN(Offset k) { return I(old_column[k]); });
    const Array<I> order = sort_with_order<I>(device, keys, a.columns);
    const I* key = keys.data();
    result.row_start = tabulate<Offset>(device, Offset{a.columns} + 1, [=] KRYLITE_FN(Offset j) {
        return first_not_below(key, Offset{0}, nonzeros, I(j));
    });
    keys = {};

    const Array<Index> rows = rows_of_entries(device, a);
    const Index* row = rows.data();
    const I* from = order.data();
    result.column = tabulate<Index>(device, nonzeros, [=] KRYLITE_FN(Offset k) { return row[from[k]]; });
    result.source = tabulate<Offset>(device, nonzeros, [=] KRYLITE_FN(Offset k) { return Offset{from[k]}; });
    return result;
}

}  // namespace

TransposedPattern transpose_pattern(const Device& device, const Pattern& a) {
    return a.nonzeros() <= INT32_MAX ? sort_by_column<Index>(device, a) : sort_by_column<Offset>(device, a);
}

}  // namespace krylite::on_gpu
