#include "sparse/formats/repeats.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

Array<Index> starts_of_runs(const Device& device, const Array<Index>& values) {
    const Index* value = values.data();
    return select_where(device, Index(values.size()),
                        [=] KRYLITE_FN(Index k) { return k == 0 || value[k] != value[k - 1]; });
}

/// The run that holds position k.
KRYLITE_ON_DEVICE Index run_of(const Index* start, Index runs, Index k) {
    return first_not_below(start, Index{0}, runs, k + 1) - 1;
}

}  // namespace

// Neighbouring rows are mostly alike, so only their runs are sorted.
RowKinds kinds_of(const Device& device, const Array<Index>& hashes, Index most) {
    const auto rows = Index(hashes.size());
    const Index* hash = hashes.data();
    const Array<Index> run_starts = starts_of_runs(device, hashes);
    const auto runs = Index(run_starts.size());
    const Index* run_start = run_starts.data();

    Array<Index> keys = tabulate<Index>(device, runs, [=] KRYLITE_FN(Index r) { return hash[run_start[r]]; });
    const Array<Index> runs_by_hash = sort_with_order(device, keys, INT32_MAX);
    const Index* by_hash = runs_by_hash.data();
    const Starts rows_before = starts_of(device, runs, [=] KRYLITE_FN(Index k) {
        return (by_hash[k] + 1 < runs ? run_start[by_hash[k] + 1] : rows) - run_start[by_hash[k]];
    });
    const Offset* before = rows_before.start.data();
    const Array<Index> group_starts = starts_of_runs(device, keys);
    const auto groups = Index(group_starts.size());
    const Index* group_start = group_starts.data();

    Array<Index> rarity = tabulate<Index>(device, groups, [=] KRYLITE_FN(Index g) {
        return rows - Index(before[g + 1 < groups ? group_start[g + 1] : runs] - before[group_start[g]]);
    });
    const Array<Index> groups_by_rank = sort_with_order(device, rarity, rows);
    const Array<Index> ranks = inverse_of(device, groups_by_rank);
    const Array<Index> kinds_of_runs = device.array<Index>(runs);
    const Index* by_rank = groups_by_rank.data();
    const Index* rank = ranks.data();
    Index* kind_of_run = kinds_of_runs.data();
    device.for_each(runs, [=] KRYLITE_FN(Index k) {
        const Index kind = rank[run_of(group_start, groups, k)];
        kind_of_run[by_hash[k]] = kind < most ? kind : 0;
    });

    constexpr Index stride = is_gpu ? 1 : 256;  // rows that share one search
    const Array<Index> kinds = device.array<Index>(rows);
    Index* kind = kinds.data();
    device.for_each(divide_up(rows, stride), [=] KRYLITE_FN(Index piece) {
        Index r = run_of(run_start, runs, piece * stride);
        for (Index i = piece * stride; i < lesser<Offset>(rows, (piece + Offset{1}) * stride); ++i) {
            if (r + 1 < runs && run_start[r + 1] == i) ++r;
            kind[i] = kind_of_run[r];
        }
    });
    return {kinds, tabulate<Index>(device, lesser(groups, most),
                                   [=] KRYLITE_FN(Index k) { return run_start[by_hash[group_start[by_rank[k]]]]; })};
}

}  // namespace krylite::KRYLITE_DEVICE
