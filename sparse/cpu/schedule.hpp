// Walking a triangle on the CPU, as its schedule allows.
#pragma once

#include "sparse/schedule.hpp"

namespace krylite::on_cpu {

/// A strict triangle by turns, so that either one reads as a lower triangle.
struct Turns {
    PatternView a;
    bool is_lower;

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

/// The most threads that the schedule can keep busy.
int workers_for(const Schedule& schedule);

/// Calls work(worker, stretch, whether it begins a stripe) for each stretch, once all that it reads is done.
void run_stretches(const Schedule& schedule, int most_workers, const std::function<void(int, Index, bool)>& work);

}  // namespace krylite::on_cpu
