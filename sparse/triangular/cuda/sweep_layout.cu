// A triangle in the order of its levels, for sweep.cu.
#include "sparse/triangular/cuda/sweep.cuh"

#include "core/algorithms.hpp"

namespace krylite::on_gpu {

namespace {

/// Calls visit(row, from, to) for each entry of the triangle, with its positions in the matrix and in the sweep.
template <class Visit>
void for_strict_entries(const Device& device, const Pattern& source, Triangle triangle, const Schedule& schedule,
                        const Pattern& strict, Visit visit) {
    const PatternView a = source.pattern();
    const PatternView n = strict.pattern();
    const Index* order = schedule.order.data();
    const int lanes = lanes_for(strict.mean_length(), 2);
    device.for_each(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto s = Index(thread / lanes);
        const Index i = order[s];
        for (auto k = Index(thread % lanes); k < n.length(s); k += lanes) {
            visit(i, triangle == Triangle::lower ? a.begin(i) + k : a.end(i) - 1 - k, n.begin(s) + k);
        }
    });
}

Pattern strict_pattern(const Device& device, const Pattern& source, Triangle triangle, const Schedule& schedule) {
    const PatternView a = source.pattern();
    const Index* order = schedule.order.data();
    const Index* slot = schedule.slot.data();
    const Starts rows = starts_of(device, a.rows, [=] KRYLITE_FN(Index s) {
        const Index i = order[s];
        return triangle == Triangle::lower ? a.from_column(i, i) - a.begin(i) : a.end(i) - a.from_column(i, i + 1);
    });
    Pattern strict{a.rows, a.rows, rows.start, device.array<Index>(rows.total)};
    Index* column = strict.column.data();
    for_strict_entries(device, source, triangle, schedule, strict,
                       [=] KRYLITE_FN(Index, Offset from, Offset to) { column[to] = slot[a.column[from]]; });
    return strict;
}

Array<Index> heralds_of(const Device& device, const Schedule& schedule, Index rows_per_block) {
    // Narrow levels pass so quickly that a block must be woken several ahead.
    const Index blocks = divide_up(Index(schedule.level.size()), rows_per_block);
    const Index levels_ahead = blocks > 32 * Offset{schedule.levels} ? 1 : 3;
    const Index* level = schedule.level.data();
    return tabulate<Index>(device, blocks, [=] KRYLITE_FN(Index block) {
        const Index first = block * rows_per_block;
        return level[first] < levels_ahead ? -1 : first_not_below(level, 0, first, level[first] - levels_ahead);
    });
}

}  // namespace

template <class T>
Sweep<T>::Sweep(const Device& device, const Pattern& source, Triangle part, Schedule order)
    : triangle(part), schedule(std::move(order)), strict{strict_pattern(device, source, triangle, schedule), {}} {
    strict.value = device.array<T>(strict.nonzeros());
    // Three entries a thread on average leave room for the longer rows within the four that it holds.
    lanes = lanes_for(strict.mean_length(), 3.3);
    heralds = heralds_of(device, schedule, threads / lanes);
}

template <class T>
void Sweep<T>::set_values(const Device& device, const Pattern& source, const T* values, const T* inverse_diagonal) {
    T* value = strict.value.data();
    for_strict_entries(device, source, triangle, schedule, strict, [=] KRYLITE_FN(Index i, Offset from, Offset to) {
        value[to] = inverse_diagonal != nullptr ? inverse_diagonal[i] * values[from] : values[from];
    });
    if (inverse_diagonal == nullptr) return;
    if (scale.empty()) scale = device.array<T>(source.rows);
    const Index* order = schedule.order.data();
    T* of_slot = scale.data();
    device.for_each(source.rows, [=] KRYLITE_FN(Index s) { of_slot[s] = inverse_diagonal[order[s]]; });
}

#define INSTANTIATE(T)                                                           \
    template Sweep<T>::Sweep(const Device&, const Pattern&, Triangle, Schedule); \
    template void Sweep<T>::set_values(const Device&, const Pattern&, const T*, const T*);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_gpu
