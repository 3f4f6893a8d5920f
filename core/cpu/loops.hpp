// The portable loops on the CPU. Included by core/device.hpp.
#pragma once

#include <array>

namespace krylite::on_cpu {

/// A split of [0, count) that depends on the count alone, so that sums have the same bits for any number of threads.
struct Chunks {
    static constexpr int most = 512;
    static constexpr Offset grain = 1024;

    Offset total;
    Offset size = total > 2 * grain&& total < 8 * grain ? grain / 4
                                                        : greater(grain, round_up(divide_up(total, most), grain));
    int count = static_cast<int>(divide_up(total, size));

    [[nodiscard]] Offset begin(int chunk) const { return chunk * size; }
    [[nodiscard]] Offset end(int chunk) const { return lesser(total, begin(chunk + 1)); }

    /// Calls body(chunk) for each. Threads are used only if `work`, in numbers touched, pays for waking them.
    template <class Body>
    void run(Offset work, const Body& body) const {
        run(work, &body, [](const void* closure, int chunk) { (*static_cast<const Body*>(closure))(chunk); });
    }

    /// Merges body(chunk) over the chunks, in order.
    template <class Sums, class Body, class Merge = Add>
    Sums merge(Offset work, const Body& body, Merge how = {}) const {
        std::array<Terms<Sums>, most> parts;
        run(work, [&](int chunk) { parts[chunk] = body(chunk); });
        Terms<Sums> total_terms{};
        for (int chunk = 0; chunk < count; ++chunk) total_terms.merge(parts[chunk], how);
        return total_terms.sums();
    }

private:
    void run(Offset work, const void* closure, void (*call)(const void*, int)) const;
};

/// Running sums side by side, so that the loop that feeds them can use vector instructions.
template <class Sums>
struct LaneSums {
    static constexpr int lanes = 32;
    alignas(64) double lane[Terms<Sums>::count][lanes] = {};

    template <class Term>
    KRYLITE_INLINE void add(Index first, Index last, Term term) {
        const auto add_lanes = [&](int count) {
            KRYLITE_INDEPENDENT
            for (int l = 0; l < count; ++l) {
                const auto terms = Terms<Sums>::of(term(first + l));
                for (int k = 0; k < Terms<Sums>::count; ++k) lane[k][l] += terms.term[k];
            }
        };
        for (; last - first >= lanes; first += lanes) add_lanes(lanes);
        add_lanes(last - first);
    }
    KRYLITE_INLINE Terms<Sums> total() {
        Terms<Sums> result;
        for (int k = 0; k < Terms<Sums>::count; ++k) {
            KRYLITE_PRAGMA(GCC unroll 5)
            for (int half = lanes / 2; half > 0; half /= 2) {
                for (int l = 0; l < half; ++l) lane[k][l] += lane[k][l + half];
            }
            result.term[k] = lane[k][0];
        }
        return result;
    }
};

// The body and the state come by value, so that the compiler sees that no store changes them.
template <class State, class Body>
KRYLITE_HOT void visit_rows(Index first, Index last, int column, const State state, const Body body) {
    KRYLITE_INDEPENDENT
    for (Index row = first; row < last; ++row) body(state, Entry{row, column});
}

template <class Sums, class State, class Body>
KRYLITE_HOT Terms<Sums> sum_rows(Index first, Index last, int column, const State state, const Body body) {
    LaneSums<Sums> sums;
    sums.add(first, last, [&](Index row) { return body(state, Entry{row, column}); });
    return sums.total();
}

template <class I, class Body>
void Device::for_each(I count, Body body, double walk) const {
    if (stop_mask.closed()) return;
    const Chunks chunks{count};
    chunks.run(Offset(count) * (2 + Offset(walk) / 8) / 4, [&](int chunk) {
        const Body local = body;
        for (I i = I(chunks.begin(chunk)), end = I(chunks.end(chunk)); i < end; ++i) local(i);
    });
}

template <class Sums, class I, class Body, class Merge>
Sums Device::reduce(I count, Body body, Merge merge, double walk) const {
    const Chunks chunks{count};
    const auto merge_chunk = [&](int chunk) {
        Terms<Sums> part{};
        for (I i = I(chunks.begin(chunk)), end = I(chunks.end(chunk)); i < end; ++i) {
            part.merge(Terms<Sums>::of(body(i)), merge);
        }
        return part;
    };
    return chunks.merge<Sums>(Offset(count) * (2 + Offset(walk) / 8) / 4, merge_chunk, merge);
}

template <class Attempt>
void Device::in_order(Index count, int /*lanes*/, Attempt attempt) const {
    for (Index i = 0; i < count; ++i) {
        Bookmark bookmark;
        attempt(i, Team{}, bookmark);
    }
}

template <class State, class Body>
void Device::for_each_entry(Shape shape, const State* state, Body body) const {
    const Chunks chunks{shape.rows};
    for (int c = 0; c < shape.columns; ++c) {
        if (stop_mask.closed(c)) continue;
        const auto seen = seen_in_loop(state[c]);
        chunks.run(shape.rows,
                   [&](int chunk) { visit_rows(Index(chunks.begin(chunk)), Index(chunks.end(chunk)), c, seen, body); });
    }
}

template <class Sums>
Sums over_ranks(const Device& device, Sums sums) {
    if (device.ranks == nullptr) return sums;
    static_assert(Terms<Sums>::count <= shared_terms);
    double terms[shared_terms] = {};
    std::memcpy(terms, &sums, sizeof sums);
    device.ranks->merge(terms);
    std::memcpy(static_cast<void*>(&sums), terms, sizeof sums);
    return sums;
}

template <class State, class Body, class Finish>
void Device::sum_entries(Shape shape, const State* state, Body body, Finish finish) const {
    using Sums = decltype(body(seen_in_loop(*state), Entry{}));
    const Chunks chunks{shape.rows};
    for (int c = 0; c < shape.columns; ++c) {
        if (stop_mask.closed(c)) continue;
        const auto seen = seen_in_loop(state[c]);
        finish(c, over_ranks(*this, chunks.merge<Sums>(shape.rows, [&](int chunk) {
                   return sum_rows<Sums>(Index(chunks.begin(chunk)), Index(chunks.end(chunk)), c, seen, body);
               })));
    }
}

}  // namespace krylite::on_cpu
