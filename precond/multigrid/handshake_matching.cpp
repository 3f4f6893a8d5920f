// Pairwise aggregation by handshakes: each free node offers itself to its best free neighbour, and mutual offers pair.
#include "core/algorithms.hpp"
#include "precond/multigrid/aggregation.hpp"
#include "sparse/bfloat16.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Index unpaired = -2;
constexpr int rounds = 4;
/// Qualities count as equal within about a quarter.
constexpr int ignored_bits = 21;

struct HandshakeMatching {
    MatrixView<float> edges;
    const float* mass;
    const Index* leader;
    float least_share;  ///< of the quality of a node's best neighbour

    /// The best neighbour that is paired, or that is not. `no_group` if that one is far from the best of all.
    [[nodiscard]] KRYLITE_ON_DEVICE Index choose(Index i, bool paired) const {
        const float own = 1 / mass[i];
        float best_of_all = 0, best = 0;
        std::uint64_t best_rank = 0;
        Index chosen = no_group;
        const auto consider = [&](Index j, float weight, float other_mass, Index other_leader) {
            if (j == i || !(weight > 0)) return;
            // The inverse of the pair's two-level condition number, which also favours light nodes.
            const float quality = weight * (own + 1 / other_mass);
            best_of_all = greater(best_of_all, quality);
            if ((other_leader != unpaired) != paired) return;
            // Near ties go to every other link along the longest stride, which pairs up a grid of any size into cubes.
            const std::uint64_t grade = std::uint64_t((bits_of(quality) + 0x5555) >> ignored_bits) << 32;
            if (grade < best_rank >> 32 << 32) return;
            const auto low = unsigned(lesser(i, j));
            const auto stride = unsigned(greater(i, j)) - low;
            const std::uint64_t rank = grade | (low / stride % 2 == 0 ? 1U << 31 : 0) | stride;
            if (rank <= best_rank) return;
            best_rank = rank;
            best = quality;
            chosen = j;
        };
        constexpr int batch = is_gpu ? 7 : 1;  // loads that are in flight together; spare ones repeat the last
        for (Offset first = edges.begin(i), end = edges.end(i); first < end; first += batch) {
            Index j[batch], leaders[batch];
            float weights[batch], masses[batch];
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) {
                j[b] = load(edges.column + lesser(first + b, end - 1));
                weights[b] = load(edges.value + lesser(first + b, end - 1));
            }
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) {
                masses[b] = load(mass + j[b]);
                leaders[b] = load(leader + j[b]);
            }
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) consider(j[b], weights[b], masses[b], leaders[b]);
        }
        return best >= least_share * best_of_all ? chosen : no_group;
    }
};

Aggregates pair_up(const Device& device, const Graph& graph, float threshold) {
    const Index size = graph.size();
    const float* mass = graph.mass.data();
    const Array<Index> leaders =
        tabulate<Index>(device, size, [=] KRYLITE_FN(Index i) { return mass[i] > 0 ? unpaired : no_group; });
    const Array<Index> offers = device.array<Index>(size);
    Index* leader = leaders.data();
    Index* offer = offers.data();
    const HandshakeMatching matching{graph.edges.view(), mass, leader, threshold};
    for (int round = 0; round < rounds; ++round) {
        device.for_each(
            size, [=] KRYLITE_FN(Index i) { offer[i] = leader[i] == unpaired ? matching.choose(i, false) : no_group; },
            round == 0 ? graph.edges.walk() : 0);
        device.for_each(size, [=] KRYLITE_FN(Index i) {
            if (offer[i] != no_group && offer[offer[i]] == i) leader[i] = lesser(i, offer[i]);
        });
    }
    device.for_each(size, [=] KRYLITE_FN(Index i) {
        const Index host = leader[i] == unpaired ? matching.choose(i, true) : i;
        offer[i] = host == no_group ? i : leader[host];
    });
    return aggregates_led_by(device, offers);
}

}  // namespace

Aggregates match_pairs(const Device& device, Graph graph, float threshold, int passes, Index enough) {
    Aggregates whole = pair_up(device, graph, threshold);
    Aggregates latest = whole;
    for (int pass = 1; pass < passes && whole.count > enough; ++pass) {
        graph = galerkin_product(device, graph, groups_of(device, latest.of_node, latest.count));
        latest = pair_up(device, graph, threshold);
        Index* of_node = whole.of_node.data();
        const Index* of_pair = latest.of_node.data();
        device.for_each(whole.of_node.size(), [=] KRYLITE_FN(Offset i) {
            if (of_node[i] != no_group) of_node[i] = of_pair[of_node[i]];
        });
        whole.count = latest.count;
    }
    return whole;
}

}  // namespace krylite::KRYLITE_DEVICE
