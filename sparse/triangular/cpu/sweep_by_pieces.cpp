// A row is cut into pieces of one width, so that no branch depends on its length. Each piece takes the
// result of the piece before from a register: as the sum so far, or else as the row just solved, which sets the
// `diagonal`.
#include <algorithm>

#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "sparse/cpu/gathered_sums.hpp"
#include "sparse/triangular/cpu/sweep.hpp"

namespace krylite::on_cpu {

namespace {

constexpr std::array widths{1, 2, 3, 4, 6, 8, 12, 20};

constexpr Index near_reach = UINT16_MAX - Stretch::most_turns;

/// x[row] starts from `share` times b[given]. Both count from the lowest row of the stretch.
struct PieceHead {
    std::uint8_t row, given, share;
};

struct RowShape {
    Index others;     ///< entries that do not read the turn just before
    bool is_chained;  ///< whether there is one that does

    RowShape(const Turns& turns, Index turn)
        : others(turns.count_before(turn, turn - 1)),
          is_chained(others < turns.a.length(turns.flip(turn)) && turns.source(turn, others) == turn - 1) {}
    [[nodiscard]] Index pieces(int width) const { return others <= width ? 1 : (others + width - 1) / width; }
};

/// The width at which a sample of the rows costs least. A piece costs two entries more than it holds.
int width_for(const Turns& turns) {
    std::array<Offset, widths.size()> cost{};
    for (Index k = 0; k < lesser(turns.a.rows, 64 + turns.a.rows / 128); ++k) {
        const RowShape shape(turns, Index(scramble(k) % turns.a.rows));
        for (std::size_t w = 0; w < widths.size(); ++w) cost[w] += Offset{shape.pieces(widths[w])} * (widths[w] + 2);
    }
    return widths[std::ranges::min_element(cost) - cost.begin()];
}

/// The column that a stretch's codes count from.
template <class Code>
Index origin_of(Index lowest_row, bool is_lower) {
    return std::is_same_v<Code, Index> ? 0 : is_lower ? greater(0, lowest_row - near_reach) : lowest_row;
}

template <class Value, class Code>
struct Pieces {
    int width;
    PieceHead* head;
    Code* code;
    Value* value;  ///< each piece has one more, for the piece before

    [[nodiscard]] Pieces from(Offset piece) const {
        return {width, head + piece, code + piece * width, value + piece * (width + 1)};
    }
};

template <class T, class Value, class Code>
void pack(const Turns turns, const Stretch stretch, const T* values, const T* scale, Pieces<Value, Code> out) {
    const Index lowest = turns.flip(turns.is_lower ? stretch.first : stretch.last - 1);
    const Index origin = origin_of<Code>(lowest, turns.is_lower);
    const auto first_row = std::uint8_t(turns.flip(stretch.first) - lowest);
    for (Index turn = stretch.first; turn < stretch.last; ++turn) {
        const auto row = std::uint8_t(turns.flip(turn) - lowest);
        const RowShape shape(turns, turn);
        const auto entry = [&](Index k) {
            const T given = values[turns.position(turn, k)];
            return Value(scale != nullptr ? scale[lowest + row] * given : given);
        };
        // What counts for nothing must still read a number that is there by then, and need not be waited for.
        const Index spare = shape.others > 0 ? turns.source(turn, 0) : stretch.first;
        for (Index k = 0; k == 0 || k < shape.others; out = out.from(1)) {
            *out.head = {row, k == 0 ? row : first_row, std::uint8_t(k == 0)};
            out.value[out.width] = k > 0 ? Value(1) : shape.is_chained ? -entry(shape.others) : Value(0);
            for (int place = 0; place < out.width; ++place, ++k) {
                out.code[place] = Code(turns.flip(k < shape.others ? turns.source(turn, k) : spare) - origin);
                out.value[place] = k < shape.others ? entry(k) : Value(0);
            }
        }
    }
}

/// `solved` is x from the origin. The other vectors start at the stretch's lowest row.
template <int Width, class T, class Value, class Code>
KRYLITE_HOT void substitute(Pieces<Value, Code> piece, const PieceHead* end, const T* solved, T latest, const T* scale,
                            const T* b, T* x) {
    piece.width = Width;  // so that the compiler knows it
    struct Step {
        Offset row;
        T sum, link;  ///< x[row] is sum + link * latest
    };
    const auto take = [&](Offset row, T sum) {
        if constexpr (Width < 4) {
            for (int k = 0; k < Width; ++k) sum -= T(piece.value[k]) * solved[piece.code[k]];
        } else {
            const auto [even, odd] = gathered_sums<2>(piece.value, piece.code, Width, solved);
            sum -= even + odd;
        }
        const T link = T(piece.value[Width]);
        piece = piece.from(1);
        return Step{row, sum, link};
    };
    const auto given = [&](Offset row) { return scale != nullptr ? scale[row] * b[row] : b[row]; };
    const auto take_headed = [&] {
        static constexpr Real<T> share[] = {0, 1};
        const PieceHead head = *piece.head;
        // A later piece reads a row that may be solved already, and scaling that once more could overflow.
        const T factor = scale != nullptr ? share[head.share] * scale[head.given] : T(share[head.share]);
        return take(head.row, factor * b[head.given]);
    };
    // No piece reads the one before it from memory, and two at a time halve the chain of waits.
    const auto solve_pairs = [&](auto next) {
        while (piece.head + 1 < end) {
            const Step one = next();
            const Step two = next();
            x[one.row] = one.sum + one.link * latest;
            latest = (two.sum + two.link * one.sum) + (two.link * one.link) * latest;
            x[two.row] = latest;
        }
    };
    const int first = piece.head->row, last = end[-1].row;
    if (end - piece.head == std::abs(last - first) + 1) {
        // Each row is one piece, so the heads have nothing to tell.
        const int step = last > first ? 1 : -1;
        solve_pairs([&, row = Offset{first} - step]() mutable {
            row += step;
            return take(row, given(row));
        });
    } else {
        solve_pairs(take_headed);
    }
    if (piece.head == end) return;
    const Step odd_one = take_headed();
    x[odd_one.row] = odd_one.sum + odd_one.link * latest;
}

template <class T, class Value, class Code, std::size_t... Each>
auto kernel_for(int width, std::index_sequence<Each...> /*all*/) {
    static constexpr std::array kernels{substitute<widths[Each], T, Value, Code>...};
    return kernels[std::ranges::find(widths, width) - widths.begin()];
}

template <class T>
struct PieceSweep final : Sweep<T> {
    PieceSweep(const Device& device, const Turns& turns, const Schedule& order);
    void set_values(const Device& device, const Turns& turns, const T* values, const T* scale, bool in_single) override;
    void solve(const T* scale, const T* b, T* x) const override;

    template <class Visit>
    void with_pieces(Visit visit) const {
        const auto with = [&]<class Value>(const Array<Value>& values) {
            if (far_code.empty())
                return visit(Pieces<Value, std::uint16_t>{width, head.data(), near_code.data(), values.data()});
            visit(Pieces<Value, Index>{width, head.data(), far_code.data(), values.data()});
        };
        if (rounded.empty()) return with(value);
        with(rounded);
    }

    const Schedule& schedule;
    bool is_lower;
    Index rows;
    int width;                  ///< of each piece of a row
    Array<Offset> piece_start;  ///< of each stretch
    Array<PieceHead> head;
    Array<std::uint16_t> near_code;  ///< columns, if the band is narrow enough
    Array<Index> far_code;           ///< otherwise
    Array<T> value;
    Array<Narrow<T>> rounded;  ///< in its place
};

template <class T>
PieceSweep<T>::PieceSweep(const Device& device, const Turns& turns, const Schedule& order)
    : schedule(order), is_lower(turns.is_lower), rows(turns.a.rows), width(width_for(turns)) {
    std::vector<Index> pieces(schedule.stretches.size());
    std::vector<Index> reaches(pieces.size());
    Chunks{std::ssize(pieces), 1}.run(turns.nonzeros() / 8, [&](int s) {
        Index count = 0, reach = 0;
        for (Index turn = schedule.stretches[s].first; turn < schedule.stretches[s].last; ++turn) {
            const RowShape shape(turns, turn);
            count += shape.pieces(width);
            if (shape.others > 0) reach = greater(reach, turn - turns.source(turn, 0));
        }
        pieces[s] = count;
        reaches[s] = reach;
    });
    const bool is_near = std::ranges::all_of(reaches, [](Index reach) { return reach <= near_reach; });
    const Starts starts = starts_of(device, Index(pieces.size()), [&](Index s) { return pieces[s]; });
    piece_start = starts.start;
    head = device.array<PieceHead>(starts.total);
    if (is_near) near_code = device.array<std::uint16_t>(starts.total * width);
    if (!is_near) far_code = device.array<Index>(starts.total * width);
}

template <class T>
void PieceSweep<T>::set_values(const Device& device, const Turns& turns, const T* values, const T* scale,
                               bool in_single) {
    const Offset size = head.size() * (width + 1);
    if (value.size() != (in_single ? 0 : size)) value = device.array<T>(in_single ? 0 : size);
    if (rounded.size() != (in_single ? size : 0)) rounded = device.array<Narrow<T>>(in_single ? size : 0);
    with_pieces([&](const auto pieces) {
        Chunks{std::ssize(schedule.stretches), 1}.run(turns.nonzeros() / 8, [&](int s) {
            pack(turns, schedule.stretches[s], values, scale, pieces.from(piece_start.data()[s]));
        });
    });
}

template <class T>
void PieceSweep<T>::solve(const T* scale, const T* b, T* x) const {
    run_stretches(schedule, workers_for(schedule), [&](int /*worker*/, Index s, bool begins_stripe) {
        const Stretch& stretch = schedule.stretches[s];
        const Index lowest = is_lower ? stretch.first : rows - stretch.last;
        const Index first = is_lower ? lowest : rows - 1 - stretch.first;
        x[first] = b[first];  // for padding to read
        const T latest = begins_stripe ? T(0) : x[is_lower ? first - 1 : first + 1];
        with_pieces([&]<class Value, class Code>(const Pieces<Value, Code> pieces) {
            kernel_for<T, Value, Code>(width, std::make_index_sequence<widths.size()>{})(
                pieces.from(piece_start.data()[s]), pieces.head + piece_start.data()[s + 1],
                x + origin_of<Code>(lowest, is_lower), latest, scale != nullptr ? scale + lowest : nullptr, b + lowest,
                x + lowest);
        });
    });
}

}  // namespace

template <class T>
std::unique_ptr<Sweep<T>> sweep_by_pieces(const Device& device, const Turns& turns, const Schedule& schedule) {
    return std::make_unique<PieceSweep<T>>(device, turns, schedule);
}

KRYLITE_INSTANTIATE(sweep_by_pieces)

}  // namespace krylite::on_cpu
