#include "precond/multigrid/aggregation.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

Aggregates aggregates_led_by(const Device& device, const Array<Index>& leaders) {
    const auto size = Index(leaders.size());
    const Index* leader = leaders.data();
    const Starts numbers = starts_of(device, size, [=] KRYLITE_FN(Index i) { return leader[i] == i; });
    const Offset* number = numbers.start.data();
    return {tabulate<Index>(device, size,
                            [=] KRYLITE_FN(Index i) { return leader[i] < 0 ? no_group : Index(number[leader[i]]); }),
            Index(numbers.total)};
}

Groups rows_of(const Device& device, const Aggregates& aggregates, const Array<float>& row_mass, int node_size,
               int parts) {
    if (node_size == 1) return groups_of(device, aggregates.of_node, aggregates.count);
    const Index* aggregate = aggregates.of_node.data();
    const float* mass = row_mass.data();
    const Array<Index> group = tabulate<Index>(device, row_mass.size(), [=] KRYLITE_FN(Offset i) {
        return mass[i] > 0 ? aggregate[i / node_size] * parts + Index(i % parts) : no_group;
    });
    return groups_of(device, group, aggregates.count * parts);
}

}  // namespace krylite::KRYLITE_DEVICE
