// Finds the rows that repeat one another.
#pragma once

#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Rows with one hash are of one kind. A collision only sends rows to the remainder, since `misfits_of` compares all.
struct RowKinds {
    Array<Index> kind;     ///< of each row; 0 is the commonest
    Array<Index> example;  ///< a row of each kind
};

/// Rows of rarer kinds than the `most` commonest are given kind 0.
RowKinds kinds_of(const Device& device, const Array<Index>& hashes, Index most);

struct RowHash {
    std::uint64_t state = 0;

    template <class Word>
    KRYLITE_INLINE void add(Word word) {
        if constexpr (is_complex<Word>) {
            add(word.re);
            add(word.im);
        } else {
            std::uint64_t bits = 0;
            memcpy(&bits, &word, sizeof word);
            state = ((state << 23 | state >> 41) ^ bits) * 0x9E3779B97F4A7C15ULL + 1;
        }
    }
    [[nodiscard]] KRYLITE_INLINE Index value() const { return Index(scramble(state) >> 33); }
};

/// Of each row's diagonals and values. Rows longer than `width` count as empty.
template <class T>
Array<Index> hashes_of_rows(const Device& device, const DeviceCsr<T>& matrix, Index width) {
    const MatrixView<T> a = matrix.view();
    return tabulate<Index>(
        device, a.rows,
        [=] KRYLITE_FN(Index i) {
            RowHash hash;
            const Offset end = a.length(i) <= width ? a.end(i) : 0;
            for (Offset k = a.begin(i); k < end; ++k) {
                hash.add(a.column[k] - i);
                hash.add(a.value[k]);
            }
            return hash.value();
        },
        matrix.walk());
}

/// A tile's product on the CPU. Long runs of one kind go to multiply_run(first, count, y), which can be vectorised.
template <class Layout, class T, class MultiplyRun>
KRYLITE_ON_DEVICE void multiply_runs(const Layout& layout, Index first, Index count, const T* x, T* y,
                                     MultiplyRun multiply_run) {
    const auto* kind = layout.kind + first;
    for (Index i = 0; i < count;) {
        Index end = i + 1;
        // Eight rows are compared with their neighbours at once.
        while (end + 8 <= count && memcmp(kind + end - 1, kind + end, 8 * sizeof *kind) == 0) end += 8;
        while (end < count && kind[end] == kind[i]) ++end;
        if (end - i >= 4) {
            multiply_run(first + i, end - i, y + i);
            i = end;
        }
        for (; i < end; ++i) {
            T sum = 0;
            layout.for_entries(first + i, [&](T value, Index j) { sum += value * x[j]; });
            y[i] = sum;
        }
    }
}

}  // namespace krylite::KRYLITE_DEVICE
