// Short rows in cache cost more to begin and end than to sum. Here there are no rows, but only one stream of steps
// x[i] -= n x[j], each as early as it can be, so that neighbours in the stream seldom wait for each other.
#include <numeric>

#include "core/hash.hpp"
#include "sparse/triangular/cpu/sweep.hpp"

namespace krylite::on_cpu {

namespace {

struct Place {
    std::uint16_t row, column;
};

/// Pieces are the faster for long rows, and for a grid's, nearly each of which reads the one just before it.
bool has_ragged_short_rows(const Turns& turns) {
    const Index samples = lesser(turns.a.rows, 64);
    Index entries = 0, chained = 0;
    for (Index k = 0; k < samples; ++k) {
        const auto turn = Index(scramble(k) % turns.a.rows);
        const Index length = turns.count_before(turn, turn);
        entries += length;
        chained += length > 0 && turns.source(turn, length - 1) == turn - 1 ? 1 : 0;
    }
    return entries < 5 * samples && 4 * chained < 3 * samples;
}

template <class T>
KRYLITE_HOT void take_steps(const Place* place, const T* value, Offset count, const T* scale, const T* b, T* x,
                            Index rows) {
    KRYLITE_INDEPENDENT
    for (Index i = 0; i < rows; ++i) x[i] = scale != nullptr ? scale[i] * b[i] : b[i];
    KRYLITE_PRAGMA(GCC unroll 4)
    for (Offset k = 0; k < count; ++k) x[place[k].row] -= value[k] * x[place[k].column];
}

template <class T>
struct EntrySweep final : Sweep<T> {
    Index rows = 0;
    Array<Place> places;
    Array<Index> positions;  ///< in the matrix
    Array<T> kept;

    void set_values(const Device& /*device*/, const Turns& /*turns*/, const T* values, const T* scale,
                    bool /*in_single*/) override {
        for (Offset k = 0; k < kept.size(); ++k) {
            const T given = values[positions.data()[k]];
            kept.data()[k] = scale != nullptr ? scale[places.data()[k].row] * given : given;
        }
    }
    void solve(const T* scale, const T* b, T* x) const override {
        take_steps(places.data(), kept.data(), kept.size(), scale, b, x, rows);
    }
};

}  // namespace

template <class T>
std::unique_ptr<Sweep<T>> sweep_by_entries(const Device& device, const Turns& turns) {
    const PatternView a = turns.a;

    if (turns.nonzeros() >= least_for_threads || a.rows > UINT16_MAX || !has_ragged_short_rows(turns)) return nullptr;

    struct Step {
        Place place;
        Index position, time;
    };
    const Array<Step> memory = device.array<Step>(turns.nonzeros());
    Step* steps = memory.data();
    Index count = 0, last_time = 0;
    std::vector<Index> done(a.rows);
    for (Index turn = 0; turn < a.rows; ++turn) {
        const Index i = turns.flip(turn);
        Index time = 0;
        for (Index k = 0, length = a.length(i); k < length && turns.source(turn, k) < turn; ++k) {
            const auto position = Index(turns.position(turn, k));
            const Index j = a.column[position];
            time = greater(time, done[j]) + 1;
            steps[count++] = {{std::uint16_t(i), std::uint16_t(j)}, position, time};
        }
        done[i] = time;
        last_time = greater(last_time, time);
    }

    auto sweep = std::make_unique<EntrySweep<T>>();
    sweep->rows = a.rows;
    sweep->places = device.array<Place>(count);
    sweep->positions = device.array<Index>(count);
    sweep->kept = device.array<T>(count);
    std::vector<Index> next(last_time + 1);
    for (Index k = 0; k < count; ++k) ++next[steps[k].time];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    for (Index k = 0; k < count; ++k) {
        const Index to = next[steps[k].time]++;
        sweep->places.data()[to] = steps[k].place;
        sweep->positions.data()[to] = steps[k].position;
    }
    return sweep;
}

KRYLITE_INSTANTIATE(sweep_by_entries)

}  // namespace krylite::on_cpu
