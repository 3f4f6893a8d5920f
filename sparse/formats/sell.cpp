// Sliced ELL: slices of 32 rows (8 on the CPU), each padded to its own longest. Rows are sorted by length within tiles
// of 256. A 16-bit column is one of a tile's 64 pages of x, and a place within that page. The CPU saves that look-up in
// a tile whose columns are close together: there it counts from the lowest.
#include <numeric>
#include <span>

#include "sparse/formats/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int slice_rows = is_gpu ? 32 : 8;
constexpr int page_bits = 10;
constexpr int pages_per_tile = 64;
constexpr Index vacant = -1;

template <class T, class Code>
struct SellLayout : RowLayout<T> {
    static constexpr bool is_paged = sizeof(Code) < sizeof(Index);
    static constexpr int batch = 8;
    static constexpr int block_threads = 128;
    static constexpr int resident_blocks = 9;
    static constexpr int tiles_with_dots = 2;

    const Offset* slice_start;
    const std::uint8_t* order;  ///< each slot's row within its tile
    Index* pages;
    const Index* lowest;  ///< for each tile on the CPU; `vacant` if it has pages

    Code* code;
    T* value;

    [[nodiscard]] KRYLITE_ON_DEVICE Index row_in(Index slot) const {
        return slot / tile_rows * tile_rows + order[slot];
    }
    [[nodiscard]] KRYLITE_ON_DEVICE Index* pages_of(Index slot) const {
        return pages + (is_paged ? slot / tile_rows * pages_per_tile : 0);
    }
    [[nodiscard]] KRYLITE_ON_DEVICE Index lowest_of(Index slot) const {
        return !is_paged ? 0 : is_gpu ? vacant : lowest[slot / tile_rows];
    }
    KRYLITE_ON_DEVICE static Index column_of(unsigned word, Index base, const Index* page) {
        return base != vacant ? base + Index(word) : load(page + (word >> page_bits)) + Index(word % (1 << page_bits));
    }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index slot, Visit&& visit) const {
        const Offset start = load(slice_start + slot / slice_rows);
        const auto size = int(load(slice_start + slot / slice_rows + 1) - start);
        const Code* codes = code + start + slot % slice_rows;
        const T* values = value + start + slot % slice_rows;
        const Index* page = pages_of(slot);
        for (int first = 0; first < size; first += batch * slice_rows) {
            unsigned word[batch];
            T entry[batch];
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) {
                const int k = first + b * slice_rows;
                word[b] = k < size ? load_once(codes + k) : 0;
                entry[b] = k < size ? load_once(values + k) : T(0);
            }
            const Index* page_now = page + (zero_after(word) & zero_after(entry));
            Index column[batch];
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) column[b] = column_of(word[b], lowest_of(slot), page_now);
            visit_batch(visit, entry, column);
        }
    }

#ifndef __CUDACC__
    KRYLITE_INLINE void multiply_tile(Index first, Index count, const T* x, T* __restrict y) const {
        const Index base = lowest_of(first);
        for (Index slot = first; slot < first + count; slot += slice_rows) {
            const Offset begin = slice_start[slot / slice_rows], end = slice_start[slot / slice_rows + 1];
            std::array<T, slice_rows> sum{};
            if (base != vacant) sum = gathered_sums<slice_rows>(value + begin, code + begin, end - begin, x + base);
            for (Offset k = begin; base == vacant && k < end; k += slice_rows) {
                for (int l = 0; l < slice_rows; ++l)
                    sum[l] += value[k + l] * x[column_of(code[k + l], base, pages_of(slot))];
            }
            const Index filled = first + count - slot;
            KRYLITE_PRAGMA(GCC unroll 8)
            for (int l = 0; l < slice_rows; ++l) {
                if (l < filled) y[order[slot + l]] = sum[l];
            }
        }
    }
#endif

    /// Finds or makes a page for column j. Negative if the tile has none left.
    [[nodiscard]] KRYLITE_ON_DEVICE Index encode(Index slot, Index j) const {
        const Index page = j >> page_bits;
        for (int tried = 0; tried < pages_per_tile; ++tried) {
            const int place = (page + page / pages_per_tile * 11 + tried) % pages_per_tile;
            if (claim(pages_of(slot) + place, vacant, page << page_bits) == page << page_bits)
                return place << page_bits | j % (1 << page_bits);
        }
        return -1;
    }
};

template <class Layout, class T = typename Layout::Scalar>
struct SellMatrix : RowMatrix<Layout> {
    using RowMatrix<Layout>::RowMatrix;

    bool absorb(const Device& device, const Diagonal<T>& scale) override {
        const Layout sell = this->layout;
        device.for_each(sell.rows, [=] KRYLITE_FN(Index slot) {
            const Offset* start = sell.slice_start + slot / slice_rows;
            for (Offset k = start[0] + slot % slice_rows; k < start[1]; k += slice_rows)
                sell.value[k] *= scale[{sell.column_of(sell.code[k], sell.lowest_of(slot), sell.pages_of(slot)), 0}];
        });
        this->remainder.absorb(device, scale);
        return true;
    }
};

/// Longest first within each tile.
Array<std::uint8_t> order_by_length(const Device& device, const Array<Index>& lengths) {
    const auto rows = Index(lengths.size());
    const Index* length = lengths.data();
    Array<std::uint8_t> orders = device.array<std::uint8_t>(rows);
    std::uint8_t* order = orders.data();
#ifdef __CUDACC__
    device.for_each(rows, [=] KRYLITE_FN(Index i) {
        const Index first = i / tile_rows * tile_rows;
        const Index count = lesser(tile_rows, rows - first);
        Index ahead = 0;
        for (Index k = 0; k < count; ++k) ahead += length[first + k] > length[i] - (first + k < i ? 1 : 0) ? 1 : 0;
        order[first + ahead] = std::uint8_t(i % tile_rows);
    });
#else
    Chunks{divide_up(rows, tile_rows), 1}.run(rows, [=](int tile) {
        const std::span own(length + tile * tile_rows, lesser(tile_rows, rows - tile * tile_rows));
        const Index longest = std::ranges::max(own);
        std::vector<Index> next(longest + 2);
        for (const Index each : own) ++next[longest - each + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        for (std::size_t k = 0; k < own.size(); ++k)
            order[tile * tile_rows + next[longest - own[k]]++] = std::uint8_t(k);
    });
#endif
    return orders;
}

/// Of each tile, if 16 bits reach all its other columns from there.
Array<Index> lowest_columns(const Device& device, const PatternView a) {
    const auto of_tile = [=] KRYLITE_FN(Index tile) {
        Index lowest = a.columns - 1, highest = 0;
        for (Index i = tile * tile_rows; i < lesser<Offset>(a.rows, (tile + Offset{1}) * tile_rows); ++i) {
            if (a.length(i) > 0) {
                lowest = lesser(lowest, a.column[a.begin(i)]);
                highest = greater(highest, a.column[a.end(i) - 1]);
            }
        }
        return highest - lowest <= UINT16_MAX ? lowest : vacant;
    };
    return tabulate<Index>(device, divide_up(a.rows, tile_rows), of_tile);
}

/// Calls visit(place in the slices, position in `a`) along each slot. The position is -1 for padding.
template <class Layout, class Visit>
KRYLITE_ON_DEVICE void for_places(const Layout& sell, const PatternView& a, Index width, Offset slot, Visit visit) {
    const Index i = slot < a.rows ? sell.row_in(Index(slot)) : 0;
    Offset from = a.begin(i);
    const Offset end = slot < a.rows && a.length(i) <= width ? a.end(i) : from;
    const Offset* start = sell.slice_start + slot / slice_rows;
    for (Offset k = start[0] + slot % slice_rows, last = start[1]; k < last; k += slice_rows, ++from)
        visit(k, from < end ? from : -1);
}

template <class Layout, class T>
void fill_values(const Device& device, const Layout& sell, const DeviceCsr<T>& matrix, Index width) {
    const MatrixView<T> a = matrix.view();
    device.for_each(
        round_up(a.rows, slice_rows),
        [=] KRYLITE_FN(Offset slot) {
            for_places(sell, a, width, slot,
                       [&](Offset k, Offset from) { sell.value[k] = from >= 0 ? load(a.value + from) : T(0); });
        },
        matrix.walk());
}

template <class Code, class T>
Stored<T> store_sell_as(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    using Layout = SellLayout<T, Code>;
    const MatrixView<T> a = matrix.view();
    const Index width = plan.width;
    // One very long row would pad its slice and keep its warp busy, so it goes to the remainder.
    const Array<Index> lengths =
        tabulate<Index>(device, a.rows, [=] KRYLITE_FN(Index i) { return a.length(i) <= width ? a.length(i) : 0; });
    const Array<std::uint8_t> orders = order_by_length(device, lengths);
    Index* length = lengths.data();
    const std::uint8_t* order = orders.data();
    const Index slices = divide_up(a.rows, slice_rows);
    const Starts starts = starts_of(device, slices, [=] KRYLITE_FN(Index s) {
        return slice_rows * length[s * slice_rows / tile_rows * tile_rows + order[s * slice_rows]];
    });
    const Array<Index> pages =
        device.array<Index>(Layout::is_paged ? Offset{divide_up(a.rows, tile_rows)} * pages_per_tile : 0);
    const Array<Index> overflows = device.zeros<Index>(divide_up(a.rows, tile_rows));
    const Array<Code> codes = device.array<Code>(starts.total);
    const Array<T> values = device.array<T>(starts.total);
    device.fill_bytes(pages.data(), 0xff, pages.bytes());
    const Array<Index> lowest = Layout::is_paged && !is_gpu ? lowest_columns(device, a) : Array<Index>{};
    const Layout sell{{a.rows, a.columns}, starts.start.data(), order,        pages.data(),
                      lowest.data(),       codes.data(),        values.data()};

    Index* overflowed = overflows.data();
    device.for_each(
        Offset{slices} * slice_rows,
        [=] KRYLITE_FN(Offset slot) {
            Index word = 0;  // padding repeats the last column, which is in cache
            if (const Index base = sell.lowest_of(Index(slot)); base != vacant) {
                return for_places(sell, a, width, slot, [&](Offset k, Offset from) {
                    if (from >= 0) word = a.column[from] - base;
                    sell.code[k] = Code(word);
                });
            }
            Index last = -1;
            for_places(sell, a, width, slot, [&](Offset k, Offset from) {
                if (from >= 0) {
                    const Index j = a.column[from];
                    const bool same_page = j >> page_bits == last >> page_bits;
                    word = same_page                           ? word + (j - last)
                           : overflowed[slot / tile_rows] == 0 ? sell.encode(Index(slot), j)
                                                               : -1;
                    last = j;
                }
                if (word < 0) {
                    overflowed[slot / tile_rows] = 1;
                    word = 0;
                    last = -1;
                }
                sell.code[k] = Code(word);
            });
        },
        4 * matrix.mean_length());
    device.for_each(pages.size(), [=] KRYLITE_FN(Offset k) { sell.pages[k] = greater(sell.pages[k], 0); });
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        length[i] = a.length(i) > width || overflowed[i / tile_rows] != 0 ? 0 : Remainder<T>::none;
    });
    auto remainder = remainder_of(device, matrix, lengths, true, plan.irregular_share);
    if (!remainder) return nullptr;
    auto stored = std::make_unique<SellMatrix<Layout>>(sell, starts.total, *remainder, starts.start, orders, pages,
                                                       lowest, codes, values);
    stored->fill_values = [sell, width](const Device& device, const DeviceCsr<T>& fresh) {
        fill_values(device, sell, fresh, width);
    };
    stored->fill_values(device, matrix);
    return stored;
}

}  // namespace

template <class T>
Stored<T> store_sell(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    return plan.column_bits == 16 ? store_sell_as<std::uint16_t>(device, a, plan)
                                  : store_sell_as<Index>(device, a, plan);
}

KRYLITE_INSTANTIATE(store_sell)

}  // namespace krylite::KRYLITE_DEVICE
