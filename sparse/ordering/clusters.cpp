// A breadth-first search from many seeds at once. Each row joins the seed that reaches it first.
#include "sparse/ordering/clusters.hpp"

#include "core/algorithms.hpp"
#include "sparse/analysis.hpp"

namespace krylite::KRYLITE_DEVICE {

Array<Index> cluster_order(const Device& device, const Pattern& pattern) {
    constexpr Index cluster_rows = 512;
    constexpr Index most_rounds = 64;
    const PatternView a = pattern.pattern();
    const Index seeds = divide_up(a.rows, cluster_rows);
    // A row's key is its seed's number times `most_rounds`, plus the round in which it was reached.
    const Index unreached = seeds * most_rounds + most_rounds - 1;
    Array<Index> keys = tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index) { return unreached; });
    Index* key = keys.data();
    device.for_each(seeds, [=] KRYLITE_FN(Index k) { key[sampled_row(k, seeds, a.rows)] = k * most_rounds; });
    for (Index round = 1; round < most_rounds; ++round) {
        const double reached = device.sum(a.rows, [=] KRYLITE_FN(Index i) {
            if (key[i] != unreached) return 0.0;
            Index nearest = unreached;
            for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
                // Rows that join in this very round do not count, so the order of the threads makes no difference.
                const Index other = peek(key + a.column[k]);
                if (other % most_rounds < round) nearest = lesser(nearest, other);
            }
            if (nearest == unreached) return 0.0;
            post(key + i, nearest - nearest % most_rounds + round);
            return 1.0;
        });
        if (reached == 0) break;
    }
    return sort_with_order(device, keys, unreached);
}

}  // namespace krylite::KRYLITE_DEVICE
