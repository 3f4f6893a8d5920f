// A caller's sparse matrix in whatever form it has. The arrays lie in host or device memory, and are never changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>

namespace krylite {

/// Whole numbers of 32 or 64 bits.
struct Indices {
    const void* data = nullptr;
    std::size_t size = 0;
    int bytes = 4;  ///< of each

    Indices() = default;
    Indices(const void* first, std::size_t count, int bytes_each) : data(first), size(count), bytes(bytes_each) {}
    /// From a vector, a span or an array.
    template <std::ranges::contiguous_range Range>
        requires std::is_integral_v<std::ranges::range_value_t<Range>>
    Indices(const Range& range)
        : Indices(std::ranges::data(range), std::ranges::size(range), sizeof(std::ranges::range_value_t<Range>)) {}
};

enum class Layout { csr, csc, triplets };

/// Entries may come in any order within a row or column. Those in one place are summed in the order given.
template <class T>
struct SparseView {
    Layout layout = Layout::csr;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    Indices row;     ///< of each entry; in CSR, where each row starts, and where the last one ends
    Indices column;  ///< likewise
    std::span<const T> value;
    int base = 0;  ///< the number of the first row, column and entry: 0 or 1
};

}  // namespace krylite
