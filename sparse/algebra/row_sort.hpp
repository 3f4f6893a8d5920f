// Loops over the entries of a pattern, as they lie or as they would lie with each row sorted.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Calls visit(row, position) for each entry. The work is even for any row lengths. Only the row starts are read.
template <class Visit>
void for_each_nonzero(const Device& device, const Pattern& pattern, Visit visit) {
    const PatternView a = pattern.pattern();
    const Offset nonzeros = pattern.nonzeros();
    constexpr int lanes = is_gpu ? 32 : 1;
    constexpr Offset run = is_gpu ? 256 : 64;  // entries that one group of lanes takes
    device.for_each(divide_up(nonzeros, run) * lanes, [=] KRYLITE_FN(Offset thread) {
        const Offset first = thread / lanes * run;
        const Offset last = lesser(nonzeros, first + run);
        Index i = a.row_of(first);
        for (Offset k = first + thread % lanes; k < last; k += lanes) {
            if (a.end(i) <= k) {
                Offset step = 1;  // doubling, since many empty rows may lie between two entries
                while (i + step < a.rows && a.end(Index(i + step)) <= k) step *= 2;
                i = first_not_below(a.row_start + 1, Index(i + step / 2 + 1), Index(lesser<Offset>(i + step, a.rows)),
                                    k + 1);
            }
            visit(i, k);
        }
    });
}

/// Up to this length, an entry finds its place by counting the smaller columns of its row.
constexpr Index longest_counted_row = is_gpu ? 512 : 96;

/// The entries of the longer rows: the one at from[k] belongs at to[k].
struct Moves {
    Array<Offset> from, to;
};
Moves sort_long_rows(const Device& device, const Pattern& unsorted);

/// Calls move(row, from, to) for each entry of a pattern whose rows hold distinct columns in any order.
template <class Move>
void sort_rows(const Device& device, const Pattern& unsorted, Move move) {
    const PatternView a = unsorted.pattern();
    for_each_nonzero(device, unsorted, [=] KRYLITE_FN(Index i, Offset k) {
        const Index length = a.length(i);
        if (length > longest_counted_row) return;
        const Index* row = a.column + a.begin(i);
        const Index j = a.column[k];
        Index smaller = 0;
        for (Index other = 0; other < length; ++other) smaller += load(row + other) < j ? 1 : 0;
        move(i, k, a.begin(i) + smaller);
    });
    const Moves moves = sort_long_rows(device, unsorted);
    const Offset* from = moves.from.data();
    const Offset* to = moves.to.data();
    device.for_each(moves.from.size(), [=] KRYLITE_FN(Offset k) { move(a.row_of(to[k]), from[k], to[k]); });
}

}  // namespace krylite::KRYLITE_DEVICE
