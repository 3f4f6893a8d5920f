// Connected components, by union-find in parallel. A root only ever gains a lower parent, so the outcome does not
// depend on which thread comes first.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

struct Forest {
    Index* parent;

    [[nodiscard]] KRYLITE_ON_DEVICE Index root_of(Index i) const {
        for (Index above = peek(parent + i); above != i;) {
            const Index further = peek(parent + above);
            if (further != above) post(parent + i, further);
            i = above;
            above = further;
        }
        return i;
    }
    /// Returns their root.
    [[nodiscard]] KRYLITE_ON_DEVICE Index join(Index i, Index j) const {
        while (true) {
            i = root_of(i);
            j = root_of(j);
            if (i == j) return i;
            claim(parent + greater(i, j), greater(i, j), lesser(i, j));
        }
    }
};

/// For each row of a square matrix, the lowest row that a chain of links, in either direction, joins it to.
/// is_link(i, k) says whether the entry of row i at position k is one.
template <class IsLink>
Array<Index> regions_of(const Device& device, const Pattern& pattern, IsLink is_link) {
    const PatternView a = pattern.pattern();
    const Array<Index> parents = tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index i) {
        for (Offset k = a.begin(i), end = a.end(i); k < end && a.column[k] < i; ++k) {
            if (is_link(i, k)) return a.column[k];
        }
        return i;
    });
    const Forest forest{parents.data()};
    // With every row right under its root, most entries below are passed over after one look.
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) { atomic_min(forest.parent + i, forest.root_of(i)); });
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        Index root = forest.root_of(i);
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            const Index j = a.column[k];
            if (peek(forest.parent + j) != root && is_link(i, k)) root = forest.join(root, j);
        }
    });
    return tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index i) { return forest.root_of(i); });
}

}  // namespace krylite::KRYLITE_DEVICE
