#include "sparse/triangular/cuda/schedule.cuh"

#include "core/algorithms.hpp"

namespace krylite::on_gpu {

namespace {

/// The length of the longest chain of entries in the triangle that leads to each row.
Array<Index> levels_of(const Device& device, const Pattern& pattern, Triangle triangle) {
    const PatternView a = pattern.pattern();
    Array<Index> levels = device.array<Index>(a.rows);
    device.fill_bytes(levels.data(), 0xff, levels.bytes());  // negative until known
    Index* level = levels.data();
    const bool lower = triangle == Triangle::lower;
    device.in_order(a.rows, 1, [=] KRYLITE_FN(Index turn, Team, Bookmark & seen) {
        const Index i = lower ? turn : a.rows - 1 - turn;
        // The furthest columns come first, since they are the first to be ready.
        for (; seen.position < a.length(i); ++seen.position) {
            const Index j = a.column[lower ? a.begin(i) + seen.position : a.end(i) - 1 - seen.position];
            if (lower ? j >= i : j <= i) break;
            const Index before = peek(level + j);
            if (before < 0) return false;
            seen.carried = greater<std::uint64_t>(seen.carried, before + 1);
        }
        post(level + i, Index(seen.carried));
        return true;
    });
    return levels;
}

}  // namespace

Schedule schedule_of(const Device& device, const Pattern& a, Triangle triangle) {
    Schedule schedule;
    schedule.level = levels_of(device, a, triangle);
    const Index* level = schedule.level.data();
    schedule.levels = Index(device.largest(a.rows, [=] KRYLITE_FN(Index i) { return level[i] + 1.0; }));
    schedule.order = sort_with_order(device, schedule.level, schedule.levels);
    schedule.slot = inverse_of(device, schedule.order);
    return schedule;
}

// It is the lower one backwards, if the pattern is symmetric enough for that.
Schedule upper_schedule_of(const Device& device, const Pattern& pattern, const Schedule& lower) {
    const PatternView a = pattern.pattern();
    const Index* order = lower.order.data();
    const Index* slot = lower.slot.data();
    const Index* level = lower.level.data();
    const bool has_conflict = find_first(device, a.rows, [=] KRYLITE_FN(Index i) {
                                  for (Offset k = a.end(i) - 1; k >= a.begin(i) && a.column[k] > i; --k) {
                                      if (level[slot[a.column[k]]] <= level[slot[i]]) return true;
                                  }
                                  return false;
                              }).has_value();
    if (has_conflict) return schedule_of(device, pattern, Triangle::upper);
    const Index last = a.rows - 1;
    const Index levels = lower.levels;
    return {tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index s) { return order[last - s]; }),
            tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index i) { return last - slot[i]; }),
            tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index s) { return levels - 1 - level[last - s]; }), levels};
}

}  // namespace krylite::on_gpu
