// On the CPU a row is cut into pieces of one width, so that no branch depends on its length. Each piece takes the
// result of the piece before from a register: as the sum so far, or else as the row just solved, which sets the pace.
#include "sparse/sweep.hpp"

#include <algorithm>

#include "core/algorithms.hpp"
#include "sparse/cpu/schedule.hpp"

namespace krylite::on_cpu {

namespace {

constexpr std::array widths{1, 2, 3, 4, 6, 8, 12, 20};

constexpr Index near_reach = UINT16_MAX - Stretch::most_turns;

struct RowShape {
    Index others;     ///< entries that do not read the turn just before
    bool is_chained;  ///< whether there is one that does

    RowShape(const Turns& turns, Index turn)
        : others(turns.count_before(turn, turn - 1)),
          is_chained(others < turns.a.length(turns.flip(turn)) && turns.source(turn, others) == turn - 1) {}
    [[nodiscard]] Index pieces(int width) const { return greater(1, (others + width - 1) / width); }
};

/// A code is a column less the lowest row of its stretch, plus this.
template <class Code>
constexpr Offset bias_of(bool is_lower) {
    return is_lower && std::is_unsigned_v<Code> ? near_reach : 0;
}

template <class T, class Code>
struct Pieces {
    int width;
    PieceHead* head;
    Code* code;
    T* value;  ///< each piece has one more, for the piece before

    [[nodiscard]] Pieces from(Offset piece) const {
        return {width, head + piece, code + piece * width, value + piece * (width + 1)};
    }
};

template <class T, class Code>
void pack(const Turns turns, const Stretch stretch, const T* values, const T* inverse_diagonal, Pieces<T, Code> out) {
    const Index lowest = turns.flip(turns.is_lower ? stretch.first : stretch.last - 1);
    const Offset origin = lowest - bias_of<Code>(turns.is_lower);
    const auto first_row = std::uint8_t(turns.flip(stretch.first) - lowest);
    for (Index turn = stretch.first; turn < stretch.last; ++turn) {
        const auto row = std::uint8_t(turns.flip(turn) - lowest);
        const RowShape shape(turns, turn);
        const auto entry = [&](Index k) {
            const T given = values[turns.position(turn, k)];
            return inverse_diagonal != nullptr ? inverse_diagonal[lowest + row] * given : given;
        };
        // What counts for nothing must still read a number that is there by then, and need not be waited for.
        const Index spare = shape.others > 0 ? turns.source(turn, 0) : stretch.first;
        for (Index k = 0; k == 0 || k < shape.others; out = out.from(1)) {
            *out.head = {row, k == 0 ? row : first_row, std::uint8_t(k == 0)};
            out.value[out.width] = k > 0 ? T(1) : shape.is_chained ? -entry(shape.others) : T(0);
            for (int place = 0; place < out.width; ++place, ++k) {
                out.code[place] = Code(turns.flip(k < shape.others ? turns.source(turn, k) : spare) - origin);
                out.value[place] = k < shape.others ? entry(k) : T(0);
            }
        }
    }
}

/// The vectors start at the stretch's lowest row. `Width` is 0 where it is known only at run time, and is then even.
template <int Width, class T, class Code>
KRYLITE_HOT void substitute(Pieces<T, Code> piece, const PieceHead* end, Offset bias, T latest, const T* scale,
                            const T* b, T* x) {
    static constexpr Real<T> share[] = {0, 1};
    if (Width > 0) piece.width = Width;
    for (; piece.head < end; piece = piece.from(1)) {
        const auto term = [&](int k) { return piece.value[k] * x[piece.code[k] - bias]; };
        const int given = piece.head->given;
        T sum = share[piece.head->share] * (scale != nullptr ? scale[given] * b[given] : b[given]);
        if constexpr (Width > 0) {
            for (int k = 0; k < Width; ++k) sum -= term(k);
        } else {
            T other = 0;  // two sums, since each addition waits for the one before it
            for (int k = 0; k < piece.width; k += 2) sum -= term(k), other += term(k + 1);
            sum -= other;
        }
        x[piece.head->row] = latest = sum + piece.value[piece.width] * latest;
    }
}

template <class T, class Visit>
void with_pieces(const Sweep<T>& sweep, Visit visit) {
    const auto as = [&]<class Code>(const Array<Code>& codes) {
        return Pieces<T, Code>{sweep.width, sweep.head.data(), codes.data(), sweep.value.data()};
    };
    sweep.far_code.empty() ? visit(as(sweep.near_code)) : visit(as(sweep.far_code));
}

}  // namespace

template <class T>
Sweep<T>::Sweep(Device& owner, const Pattern& source, Triangle part, Schedule order)
    : device(owner), triangle(part), schedule(std::move(order)), rows(source.rows) {
    struct Tally {
        std::array<Offset, widths.size()> pieces{};
        Index reach = 0;
    };
    const Turns turns{source.pattern(), triangle == Triangle::lower};
    std::vector<Tally> tallies(schedule.stretches.size());
    Chunks{std::ssize(tallies), 1}.run(source.nonzeros() / 8, [&](int s) {
        Tally tally;
        for (Index turn = schedule.stretches[s].first; turn < schedule.stretches[s].last; ++turn) {
            const RowShape shape(turns, turn);
            KRYLITE_PRAGMA(GCC unroll 8)
            for (std::size_t w = 0; w < widths.size(); ++w) tally.pieces[w] += shape.pieces(widths[w]);
            if (shape.others > 0) tally.reach = greater(tally.reach, turn - turns.source(turn, 0));
        }
        tallies[s] = tally;
    });
    std::array<Offset, widths.size()> cost{};
    Index reach = 0;
    for (const Tally& tally : tallies) {
        for (std::size_t w = 0; w < widths.size(); ++w) cost[w] += tally.pieces[w] * (widths[w] + 2);
        reach = greater(reach, tally.reach);
    }
    const auto best = std::ranges::min_element(cost) - cost.begin();
    width = widths[best];
    const Starts starts = starts_of(device, Index(tallies.size()), [&](Index s) { return tallies[s].pieces[best]; });
    piece_start = starts.start;
    head = device.array<PieceHead>(starts.total);
    value = device.array<T>(starts.total * (width + 1));
    if (reach <= near_reach) near_code = device.array<std::uint16_t>(starts.total * width);
    if (reach > near_reach) far_code = device.array<Index>(starts.total * width);
}

template <class T>
void Sweep<T>::set_values(const Pattern& source, const T* values, const T* inverse_diagonal) {
    const Turns turns{source.pattern(), triangle == Triangle::lower};
    with_pieces(*this, [&](const auto pieces) {
        Chunks{std::ssize(schedule.stretches), 1}.run(source.nonzeros() / 8, [&](int s) {
            pack(turns, schedule.stretches[s], values, inverse_diagonal, pieces.from(piece_start.data()[s]));
        });
    });
    if (inverse_diagonal == nullptr) return;
    if (scale.empty()) scale = device.array<T>(rows);
    device.copy(scale.data(), inverse_diagonal, rows);
}

template <class T>
void Sweep<T>::solve(const SweepVectors<T>& vectors) const {
    if (device.gate.closed()) return;
    follow(schedule, [this, &vectors](int /*worker*/, Index s, bool begins_stripe) {
        const Stretch& stretch = schedule.stretches[s];
        const bool is_lower = triangle == Triangle::lower;
        const Index lowest = is_lower ? stretch.first : rows - stretch.last;
        const Index first = is_lower ? lowest : rows - 1 - stretch.first;
        T* x = vectors.by_slot;
        x[first] = vectors.in[first];  // for padding to read
        const T latest = begins_stripe ? T(0) : x[is_lower ? first - 1 : first + 1];
        with_pieces(*this, [&]<class Code>(const Pieces<T, Code> pieces) {
            constexpr std::array kernels{substitute<0, T, Code>, substitute<1, T, Code>, substitute<2, T, Code>,
                                         substitute<3, T, Code>, substitute<4, T, Code>};
            kernels[width < std::ssize(kernels) ? width : 0](
                pieces.from(piece_start.data()[s]), pieces.head + piece_start.data()[s + 1], bias_of<Code>(is_lower),
                latest, scale.empty() ? nullptr : scale.data() + lowest, vectors.in + lowest, x + lowest);
        });
    });
}

#define INSTANTIATE(T) template class Sweep<T>;
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_cpu
