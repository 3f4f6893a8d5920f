#pragma once

#include <cstdint>
#include <vector>

namespace krylite {

using Index = std::int32_t;   ///< a row or a column, from 0
using Offset = std::int64_t;  ///< a position among the non-zeros

/// Compressed sparse rows that the caller owns, in host or device memory. Columns ascend within a row.
template <class T>
struct CsrView {
    Index rows = 0;
    Index columns = 0;
    const Offset* row_start = nullptr;  ///< rows + 1 positions
    const Index* column = nullptr;
    const T* value = nullptr;
};

/// Compressed sparse rows in host memory.
template <class T>
struct Csr {
    Index rows = 0;
    Index columns = 0;
    std::vector<Offset> row_start{0};
    std::vector<Index> column;
    std::vector<T> value;

    [[nodiscard]] Offset nonzeros() const { return row_start.back(); }
    [[nodiscard]] CsrView<T> view() const { return {rows, columns, row_start.data(), column.data(), value.data()}; }
};

}  // namespace krylite
