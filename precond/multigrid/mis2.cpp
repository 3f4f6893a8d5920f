// Aggregation around a maximal set of roots, no two of which are within two strong edges.
#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "precond/multigrid/aggregation.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Index unclaimed = -2;

// A node's standing in the contest for roots. Between these lie the ranks of the undecided.
using Standing = std::uint64_t;
constexpr Standing beaten = 0, root = UINT64_MAX;

/// Makes roots of unclaimed nodes that have at least `least_followers` unclaimed neighbours, and gives them those.
void claim_neighbourhoods(const Device& device, PatternView strong, Index* leader, int least_followers) {
    const Array<Standing> standings = tabulate<Standing>(device, strong.rows, [=] KRYLITE_FN(Index i) {
        int followers = -1;
        for (Offset k = strong.begin(i); k < strong.end(i); ++k)
            followers += leader[strong.column[k]] == unclaimed ? 1 : 0;
        return leader[i] == unclaimed && followers >= least_followers ? scramble(i) >> 33 << 32 | Standing(i + 1)
                                                                      : beaten;
    });
    const Array<Standing> nearest = device.array<Standing>(strong.rows);
    Standing* standing = standings.data();
    Standing* best_nearby = nearest.data();
    const auto best_around = [=] KRYLITE_FN(Index i, const Standing* of_node) {
        Standing best = beaten;
        for (Offset k = strong.begin(i); k < strong.end(i); ++k) best = greater(best, of_node[strong.column[k]]);
        return best;
    };
    for (double undecided = 1; undecided > 0;) {
        device.for_each(strong.rows, [=] KRYLITE_FN(Index i) {
            best_nearby[i] = leader[i] == unclaimed ? best_around(i, standing) : beaten;
        });
        undecided = device.sum(strong.rows, [=] KRYLITE_FN(Index i) {
            if (standing[i] == beaten || standing[i] == root) return 0.0;
            const Standing best = best_around(i, best_nearby);
            if (best != root && best != standing[i]) return 1.0;
            standing[i] = best == root ? beaten : root;
            return 0.0;
        });
    }
    device.for_each(strong.rows, [=] KRYLITE_FN(Index i) {
        for (Offset k = strong.begin(i); k < strong.end(i) && leader[i] == unclaimed; ++k) {
            if (standing[strong.column[k]] == root) leader[i] = strong.column[k];
        }
        if (standing[i] == root) leader[i] = i;
    });
}

/// Each unclaimed node joins the neighbouring aggregate that holds it most firmly. If `is_last`, the rest stand alone.
Array<Index> join_neighbours(const Device& device, const MatrixView<float>& edges, const Index* leader, bool is_last) {
    constexpr Offset most_compared = 64;
    return tabulate<Index>(device, edges.rows, [=] KRYLITE_FN(Index i) {
        if (leader[i] != unclaimed) return leader[i];
        Index chosen = is_last ? i : unclaimed;
        float firmest = 0;
        for (Offset k = edges.begin(i), end = edges.end(i); k < end; ++k) {
            const Index host = leader[edges.column[k]];
            float hold = 0;
            for (Offset m = k; host >= 0 && m < lesser(end, k + most_compared); ++m)
                hold += leader[edges.column[m]] == host ? edges.value[m] : 0;
            if (!(hold > firmest)) continue;
            firmest = hold;
            chosen = host;
        }
        return chosen;
    });
}

}  // namespace

Aggregates mis2_aggregates(const Device& device, const Graph& graph, const Graph& strong) {
    const float* mass = graph.mass.data();
    Array<Index> leaders =
        tabulate<Index>(device, graph.size(), [=] KRYLITE_FN(Index i) { return mass[i] > 0 ? unclaimed : no_group; });
    claim_neighbourhoods(device, strong.edges.pattern(), leaders.data(), 1);
    // Roots that are picked at random leave gaps, and those that are large enough get aggregates of their own.
    claim_neighbourhoods(device, strong.edges.pattern(), leaders.data(),
                         greater(2, int(strong.edges.mean_length() / 2)));
    leaders = join_neighbours(device, strong.edges.view(), leaders.data(), false);
    return aggregates_led_by(device, join_neighbours(device, graph.edges.view(), leaders.data(), true));
}

}  // namespace krylite::KRYLITE_DEVICE
