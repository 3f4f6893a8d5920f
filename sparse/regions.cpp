// Union-find in parallel. A root only ever gains a lower parent, so the outcome does not depend on who comes first.
#include "sparse/regions.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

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
        for (i = root_of(i), j = root_of(j); i != j; i = root_of(i), j = root_of(j)) {
            claim(parent + greater(i, j), greater(i, j), lesser(i, j));
        }
        return i;
    }
};

}  // namespace

template <class T>
Array<Index> regions_of(Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    const Array<Index> parents = tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index i) {
        return a.length(i) > 0 && !(a.value[a.begin(i)] == T(0)) ? lesser(i, a.column[a.begin(i)]) : i;
    });
    const Forest forest{parents.data()};
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        Index root = forest.root_of(i);
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            if (peek(forest.parent + a.column[k]) != root && !(a.value[k] == T(0)))
                root = forest.join(root, a.column[k]);
        }
    });
    return tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index i) { return forest.root_of(i); });
}

#define INSTANTIATE(T) template Array<Index> regions_of(Device&, const DeviceCsr<T>&);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
