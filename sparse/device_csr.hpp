// CSR on the device: what every set-up starts from, and what every answer is checked against.
#pragma once

#include "core/device.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Where a matrix has entries. Columns ascend within a row.
struct PatternView {
    Index rows, columns;
    const Offset* row_start;
    const Index* column;

    [[nodiscard]] KRYLITE_INLINE Offset begin(Index i) const { return row_start[i]; }
    [[nodiscard]] KRYLITE_INLINE Offset end(Index i) const { return row_start[i + 1]; }
    [[nodiscard]] KRYLITE_INLINE Index length(Index i) const { return Index(end(i) - begin(i)); }
    /// The first position in row i whose column is j or more.
    [[nodiscard]] KRYLITE_ON_DEVICE Offset from_column(Index i, Index j) const {
        if (is_gpu || length(i) > 32) return first_not_below(column, begin(i), end(i), j);
        Offset k = begin(i);  // on the CPU, a short walk beats a search
        while (k < end(i) && column[k] < j) ++k;
        return k;
    }
    /// The position of entry (i, j), or -1.
    [[nodiscard]] KRYLITE_ON_DEVICE Offset find(Index i, Index j) const {
        const Offset k = from_column(i, j);
        return k < end(i) && column[k] == j ? k : -1;
    }
    [[nodiscard]] KRYLITE_ON_DEVICE Index row_of(Offset k) const {
        return first_not_below(row_start + 1, Index{0}, rows, k + 1);
    }
};

template <class T>
struct MatrixView : PatternView {
    const T* value;

    [[nodiscard]] KRYLITE_ON_DEVICE T at(Index i, Index j) const {
        const Offset k = find(i, j);
        return k < 0 ? T(0) : value[k];
    }
};

struct Pattern {
    Index rows = 0, columns = 0;
    Array<Offset> row_start;
    Array<Index> column;

    [[nodiscard]] Offset nonzeros() const { return column.size(); }
    [[nodiscard]] double mean_length() const { return double(nonzeros()) / greater(rows, 1); }
    [[nodiscard]] PatternView pattern() const { return {rows, columns, row_start.data(), column.data()}; }
};

/// Copies share the arrays.
template <class T>
struct DeviceCsr : Pattern {
    Array<T> value;

    [[nodiscard]] MatrixView<T> view() const { return {pattern(), value.data()}; }
    /// What a loop that walks along the rows reads of each.
    [[nodiscard]] double walk() const { return mean_length() * (sizeof(T) + sizeof(Index)); }
    [[nodiscard]] std::size_t bytes() const { return row_start.bytes() + column.bytes() + value.bytes(); }
};

/// Checks the caller's arrays and copies them, unless `owner` keeps them alive where the device can read them.
template <class T>
DeviceCsr<T> import_csr(const Device& device, const CsrView<T>& a, const std::shared_ptr<void>& owner);

/// Throws for a column that is out of range or order, or a value that is not finite.
template <class T>
void check_entries(const Device& device, const DeviceCsr<T>& matrix);

/// The row of each entry.
Array<Index> rows_of_entries(const Device& device, const Pattern& a);

/// The power of two, up to a warp, of threads that share `length` entries at about `each` apiece.
constexpr int lanes_for(double length, double each) {
    int lanes = 1;
    while (lanes < 32 && lanes * each < length) lanes *= 2;
    return lanes;
}

}  // namespace krylite::KRYLITE_DEVICE
