#include "sparse/algebra/row_sort.hpp"

namespace krylite::KRYLITE_DEVICE {

Moves sort_long_rows(const Device& device, const Pattern& unsorted) {
    const PatternView a = unsorted.pattern();
    const auto is_long = [=] KRYLITE_FN(Index i) { return a.length(i) > longest_counted_row; };
    if (!find_first(device, a.rows, is_long)) return {};
    const Array<Index> long_rows = select_where(device, a.rows, is_long);
    const Index* row = long_rows.data();
    const auto count = Index(long_rows.size());
    const Starts packed = starts_of(device, count, [=] KRYLITE_FN(Index r) { return a.length(row[r]); });
    const PatternView part{count, a.columns, packed.start.data(), nullptr};

    Array<Offset> keys = device.array<Offset>(packed.total);
    Moves moves{{}, device.array<Offset>(packed.total)};
    Offset* key = keys.data();
    Offset* to = moves.to.data();
    device.for_each(packed.total, [=] KRYLITE_FN(Offset k) {
        const Index r = part.row_of(k);
        to[k] = a.begin(row[r]) + (k - part.begin(r));
        key[k] = Offset{r} * a.columns + a.column[to[k]];
    });
    moves.from = device.copy_of(to, packed.total);
    device.sort_by_key(keys, moves.from, int(std::bit_width(std::uint64_t(count) * a.columns)));
    return moves;
}

}  // namespace krylite::KRYLITE_DEVICE
