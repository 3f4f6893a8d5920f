#include "sparse/triangular/cpu/schedule.hpp"

#include <omp.h>

#include <thread>

#include "core/algorithms.hpp"

namespace krylite::on_cpu {

namespace {

constexpr int worker_limit = 64;

/// The turns across which no row reads a recent one, and then the end.
std::vector<Index> stripe_bounds(const Device& device, const Turns turns) {
    const Index rows = turns.a.rows;
    constexpr Index samples = 500;
    const double reach = device.sum(samples, [=](Index k) {
        const auto turn = Index(Offset{k} * (rows - 1) / samples);
        return turns.count_before(turn, turn) > 0 ? double(turn - turns.source(turn, 0)) / samples : 0.0;
    });
    const Index recent = greater(2 * Stretch::most_turns, Index(reach / 6));
    const Array<Index> earliest = tabulate<Index>(device, rows, [=](Index turn) {
        const Index k = turns.count_before(turn, turn - recent);
        return k < turns.a.length(turns.flip(turn)) ? turns.source(turn, k) : turn;
    });
    std::vector<Index> bounds{rows};
    for (Index turn = rows - 1, read = rows; turn >= recent; --turn) {
        read = lesser(read, earliest.data()[turn]);
        if (read >= turn && bounds.back() - turn >= recent) bounds.push_back(turn);
    }
    bounds.push_back(0);
    return {bounds.rbegin(), bounds.rend()};
}

void find_needs(const Turns turns, Index previous_stripe, Index own_stripe, Stretch& stretch) {
    for (Index turn = stretch.first; turn < stretch.last; ++turn) {
        for (Index k = 0, count = turns.count_before(turn, own_stripe); k < count; ++k) {
            const Index source = turns.source(turn, k);
            Index& need = source < previous_stripe ? stretch.needs_earlier : stretch.needs_previous;
            need = greater(need, source + 1);
        }
    }
}

/// All of a worker's turns before this one are done.
struct alignas(128) Front {
    std::atomic<Index> turn{0};

    /// Returns how far the worker has come, which is at least `need`.
    [[nodiscard]] Index await(Index need) const {
        for (int tries = 0;; tries = lesser(tries + 1, patience)) {
            if (const Index seen = turn.load(std::memory_order_acquire); seen >= need) return seen;
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
            if (tries == patience) std::this_thread::yield();  // it may be waiting for this very core
        }
    }
    static constexpr int patience = 1000;
};

}  // namespace

Schedule schedule_of(const Device& device, const Turns& turns) {
    const std::vector<Index> bounds =
        turns.nonzeros() < least_for_threads ? std::vector<Index>{0, turns.a.rows} : stripe_bounds(device, turns);
    const auto stripes = Index(bounds.size() - 1);
    Schedule schedule;
    schedule.stripe_start.push_back(0);
    for (Index s = 0; s < stripes; ++s) {
        for (Offset first = bounds[s]; first < bounds[s + 1]; first += Stretch::most_turns)
            schedule.stretches.push_back(
                {Index(first), Index(lesser<Offset>(first + Stretch::most_turns, bounds[s + 1]))});
        schedule.stripe_start.push_back(Index(schedule.stretches.size()));
    }
    Chunks{stripes - 1, 1}.run(turns.nonzeros(), [&](int previous) {
        for (Index k = schedule.stripe_start[previous + 1]; k < schedule.stripe_start[previous + 2]; ++k)
            find_needs(turns, bounds[previous], bounds[previous + 1], schedule.stretches[k]);
    });
    return schedule;
}

int workers_for(const Schedule& schedule) {
    return lesser(lesser(omp_get_max_threads(), worker_limit), int(schedule.stripe_start.size() - 1));
}

void run_stretches(const Schedule& schedule, int most_workers, const std::function<void(int, Index, bool)>& work) {
    const std::vector<Index>& start = schedule.stripe_start;
    if (most_workers == 1) {
        for (std::size_t s = 0; s + 1 < start.size(); ++s) {
            for (Index k = start[s]; k < start[s + 1]; ++k) work(0, k, k == start[s]);
        }
        return;
    }
    std::array<Front, worker_limit> fronts;
#pragma omp parallel
    {
        const DefaultFloatingPointModes modes;
        const int workers = lesser(most_workers, omp_get_num_threads());
        const int self = omp_get_thread_num();
        const int ahead = (self + workers - 1) % workers;
        std::array<Index, worker_limit> seen{};
        for (std::size_t s = self; self < workers && s + 1 < start.size(); s += workers) {
            const Index own_first = schedule.stretches[start[s]].first,
                        own_last = schedule.stretches[start[s + 1] - 1].last;
            fronts[self].turn.store(own_first, std::memory_order_release);
            for (Index k = start[s]; k < start[s + 1]; ++k) {
                const Stretch& stretch = schedule.stretches[k];
                for (int other = 0; other < workers; ++other) {
                    const Index need = greater(stretch.needs_earlier, other == ahead ? stretch.needs_previous : 0);
                    // Right on another's heels, a worker would take from it the cache lines that it still writes.
                    const Index room = lesser(own_first - need, (own_last - own_first) / (4 * workers));
                    if (seen[other] < need) seen[other] = fronts[other].await(need + room);
                }
                work(self, k, k == start[s]);
                fronts[self].turn.store(stretch.last, std::memory_order_release);
            }
        }
        if (self < workers) fronts[self].turn.store(INT32_MAX, std::memory_order_release);
    }
}

}  // namespace krylite::on_cpu
