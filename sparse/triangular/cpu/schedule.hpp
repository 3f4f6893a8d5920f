// The CPU keeps a triangle's own order, and cuts it into stripes such as the planes of a grid. Each thread takes whole
// stripes, and stays a little behind the thread that has the stripe before.
#pragma once

#include "sparse/triangular/sweeps.hpp"

namespace krylite::on_cpu {

/// Non-zeros below which a matrix stays on one thread, and in its caches.
constexpr Offset least_for_threads = 200'000;

/// A strict triangle by turns, so that either one reads as a lower triangle: an upper one begins with its last row.
struct Turns {
    PatternView a;
    bool is_lower;

    [[nodiscard]] Offset nonzeros() const { return a.begin(a.rows); }  ///< of the whole matrix

    /// The row of a turn, or the turn of a row.
    [[nodiscard]] Index flip(Index i) const { return is_lower ? i : a.rows - 1 - i; }
    /// The position of a turn's k-th entry, the furthest first.
    [[nodiscard]] Offset position(Index turn, Index k) const {
        return is_lower ? a.begin(turn) + k : a.end(flip(turn)) - 1 - k;
    }
    /// The turn that this entry reads.
    [[nodiscard]] Index source(Index turn, Index k) const { return flip(a.column[position(turn, k)]); }
    /// How many of a turn's entries read turns before `limit`.
    [[nodiscard]] Index count_before(Index turn, Index limit) const {
        const Index length = a.length(flip(turn));
        Index k = 0;
        while (k < length && source(turn, k) < limit) ++k;
        return k;
    }
};

/// Some consecutive turns.
struct Stretch {
    static constexpr Index most_turns = 256;

    Index first, last;
    Index needs_previous = 0;  ///< it reads no turn from this on in the stripe before its own
    Index needs_earlier = 0;   ///< likewise in the stripes before that
};

struct Schedule {
    std::vector<Stretch> stretches;
    std::vector<Index> stripe_start;  ///< among the stretches, and then their number
};

Schedule schedule_of(const Device& device, const Turns& turns);

/// The most threads that the schedule can keep busy.
int workers_for(const Schedule& schedule);

/// Calls work(worker, stretch, whether it begins a stripe) for each stretch, once all that it reads is done.
void run_stretches(const Schedule& schedule, int most_workers, const std::function<void(int, Index, bool)>& work);

}  // namespace krylite::on_cpu
