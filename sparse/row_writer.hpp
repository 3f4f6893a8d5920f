// Builds CSR from rows whose lengths are not known beforehand.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Takes the entries of one row by ascending column, and drops zeros. With no arrays yet, it only counts.
template <class T>
struct RowWriter {
    Offset* row_start;
    Index* column = nullptr;
    T* value = nullptr;
    Index row = 0;
    Offset count = 0;

    KRYLITE_INLINE void begin(Index i) { row = i; }
    KRYLITE_INLINE void add(T entry, Index j) {
        if (entry == T(0)) return;
        if (column != nullptr) {
            column[row_start[row] + count] = j;
            value[row_start[row] + count] = entry;
        }
        ++count;
    }
};

/// write(k, writer) begins one row and adds its entries. It is called twice for each k.
template <class T, class Write>
DeviceCsr<T> collect_rows(const Device& device, Index rows, Index columns, Write write) {
    DeviceCsr<T> a{{rows, columns, device.zeros<Offset>(Offset{rows} + 1), {}}, {}};
    for (const bool counts : {true, false}) {
        const RowWriter<T> fresh{a.row_start.data(), a.column.data(), a.value.data()};
        device.for_each(rows, [=] KRYLITE_FN(Index k) {
            RowWriter<T> writer = fresh;
            write(k, writer);
            if (counts) writer.row_start[writer.row] = writer.count;
        });
        if (!counts) break;
        a.column = device.array<Index>(device.scan(a.row_start.data(), rows));
        a.value = device.array<T>(a.nonzeros());
    }
    return a;
}

}  // namespace krylite::KRYLITE_DEVICE
