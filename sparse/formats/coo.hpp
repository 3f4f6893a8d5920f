// Entries with their rows spelt out: a format, and the remainder that other formats keep for what does not fit them.
#pragma once

#include <optional>

#include "sparse/device_csr.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Sorted by row.
template <class T>
class Coo {
public:
    Coo() = default;
    Coo(const Device& device, Array<Index> rows, Array<Index> columns, Array<T> values)
        : row(std::move(rows)),
          column(std::move(columns)),
          value(std::move(values)),
          carry_row_(device.array<Index>(is_gpu ? divide_up(row.size(), span) : 0)),
          carry_(device.array<T>(carry_row_.size())) {}

    /// y = A x in the rows that have entries. The others are left as they are.
    void multiply(const Device& device, const T* x, T* y) const;
    [[nodiscard]] std::size_t bytes() const { return row.bytes() + column.bytes() + value.bytes(); }

    static constexpr int span = 128;  ///< entries for each warp
    Array<Index> row, column;
    Array<T> value;

private:
    Array<Index> carry_row_;
    Array<T> carry_;
};

template <class T>
struct RemainderView {
    const unsigned* marks = nullptr;  ///< one bit a row; null if there is no remainder
    Input<T> sums;
    bool replaces = false;  ///< whether it holds the whole of its rows, or only their tails

    [[nodiscard]] KRYLITE_INLINE unsigned marks_around(Index row) const {
        return marks != nullptr ? marks[row >> 5] : 0;
    }
    [[nodiscard]] KRYLITE_INLINE bool has(Index row) const { return (marks_around(row) >> (row & 31) & 1) != 0; }
    [[nodiscard]] KRYLITE_INLINE T amend(T regular, Entry i) const { return replaces ? sums[i] : regular + sums[i]; }
};

template <class T>
struct Remainder {
    static constexpr Index none = -1;

    Coo<T> entries;
    Array<unsigned> marks;
    Block<T> sums;
    bool replaces = false;

    void reserve(const Device& device, int columns) {
        if (!marks.empty()) sums = device.block<T>({sums.view.shape.rows, columns});
    }
    void update_values(const Device& device, const DeviceCsr<T>& matrix) const;
    void absorb(const Device& device, const Diagonal<T>& scale) const;
    /// Queues its own product, for the regular part's kernel to pick up.
    RemainderView<T> multiply(const Device& device, Input<T> x) const {
        if (marks.empty()) return {};
        for (int c = 0; c < x.shape.columns; ++c) entries.multiply(device, x.column(c), sums.view.column(c));
        return {marks.data(), sums.view, replaces};
    }
};

/// Takes row i of `a` from its entry number from[i] on, or not at all where that is `none`.
/// Gives nothing if that comes to more than `most_share` of the entries.
template <class T>
std::optional<Remainder<T>> remainder_of(const Device& device, const DeviceCsr<T>& matrix, const Array<Index>& from,
                                         bool replaces, double most_share);

}  // namespace krylite::KRYLITE_DEVICE
