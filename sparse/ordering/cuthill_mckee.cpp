// A breadth-first search. Wide fronts advance in parallel and narrow ones in one thread, to the very same order.
#include "sparse/ordering/cuthill_mckee.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Index unreached = INT32_MAX;
constexpr Index wide_front = is_gpu ? 24 : 512;

struct Front {
    Index head, tail;  ///< the queue's unvisited part
    Index next_seed;   ///< all rows before this are reached
};

struct Search {
    PatternView a;
    Index* queue;
    Index* parent;  ///< the earliest place in the queue that neighbours each row; -1 for a seed

    /// A row with no neighbour cannot start a search; those that stay unreached go last.
    [[nodiscard]] KRYLITE_ON_DEVICE bool can_seed(Index i) const { return parent[i] == unreached && a.length(i) > 1; }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_neighbours(Index place, Visit visit) const {
        for (Offset k = a.begin(queue[place]), end = a.end(queue[place]); k < end; ++k) visit(a.column[k]);
    }

    /// Queues the children of `place` from `first` on, those with few neighbours first, and returns where they end.
    [[nodiscard]] KRYLITE_ON_DEVICE Index adopt(Index place, Index first) const {
        constexpr Index furthest_move = 32;  // keeps a hub from taking quadratic time
        Index end = first;
        for_neighbours(place, [&](Index j) {
            if (parent[j] != place) return;
            Index to = end++;
            for (; to > greater(first, end - furthest_move) && a.length(queue[to - 1]) > a.length(j); --to)
                queue[to] = queue[to - 1];
            queue[to] = j;
        });
        return end;
    }

    /// Goes on until the front is wide, or has run out with no seed close by.
    [[nodiscard]] KRYLITE_ON_DEVICE Front advance_alone(Front front, bool one_region) const {
        for (; front.tail - front.head < wide_front; ++front.head) {
            if (front.head == front.tail) {
                if (one_region && front.tail > 0) break;
                const auto limit = Index(lesser<Offset>(a.rows, Offset{front.next_seed} + 256));
                while (front.next_seed < limit && !can_seed(front.next_seed)) ++front.next_seed;
                if (front.next_seed == limit) break;
                queue[front.tail++] = front.next_seed;
                parent[front.next_seed] = -1;
            }
            for_neighbours(front.head, [&](Index j) { parent[j] = lesser(parent[j], front.head); });
            front.tail = adopt(front.head, front.tail);
        }
        return front;
    }
};

Front advance_together(const Device& device, const Search& search, Front front) {
    const Index count = front.tail - front.head;
    device.for_each(count, [=] KRYLITE_FN(Index k) {
        search.for_neighbours(front.head + k, [&](Index j) { atomic_min(search.parent + j, front.head + k); });
    });
    const Starts children = starts_of(device, count, [=] KRYLITE_FN(Index k) {
        Index found = 0;
        search.for_neighbours(front.head + k, [&](Index j) { found += search.parent[j] == front.head + k ? 1 : 0; });
        return found;
    });
    const Offset* start = children.start.data();
    device.for_each(count,
                    [=] KRYLITE_FN(Index k) { (void)search.adopt(front.head + k, front.tail + Index(start[k])); });
    return {front.tail, front.tail + Index(children.total), front.next_seed};
}

/// Searches from `seed` if it is not negative, and returns the number of rows reached.
Index run(const Device& device, const Search& search, Index seed, bool one_region) {
    device.for_each(search.a.rows, [=] KRYLITE_FN(Index i) {
        search.parent[i] = i == seed ? -1 : unreached;
        if (i == seed) search.queue[0] = seed;
    });
    for (Front front{0, seed >= 0 ? 1 : 0, 0};;) {
        while (front.tail - front.head >= wide_front) front = advance_together(device, search, front);
        front = device.read(
            tabulate<Front>(device, 1, [=] KRYLITE_FN(int) { return search.advance_alone(front, one_region); }).data());
        if (front.head < front.tail) continue;
        if (one_region && front.tail > 0) return front.tail;
        const Index from = front.next_seed;
        const auto next =
            find_first(device, search.a.rows - from, [=] KRYLITE_FN(Index k) { return search.can_seed(from + k); });
        if (!next) return front.tail;
        front.next_seed += *next;
    }
}

}  // namespace

Array<Index> reverse_cuthill_mckee(const Device& device, const Pattern& a) {
    const Array<Index> queue = device.array<Index>(a.rows);
    const Array<Index> parents = device.array<Index>(a.rows);
    const Search search{a.pattern(), queue.data(), parents.data()};
    // The row that a first search reaches last lies on the rim, and a search from there has narrow fronts.
    const Index first_region = run(device, search, -1, true);
    const Index reached =
        run(device, search, first_region > 0 ? device.read(queue.data() + first_region - 1) : -1, false);
    const Array<Index> rest =
        select_where(device, a.rows, [=] KRYLITE_FN(Index i) { return search.parent[i] == unreached; });
    device.copy(queue.data() + reached, rest.data(), rest.size());
    return tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index k) { return search.queue[search.a.rows - 1 - k]; });
}

}  // namespace krylite::KRYLITE_DEVICE
