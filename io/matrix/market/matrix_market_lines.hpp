// One thread's share of a Matrix Market file's entries.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/matrix/market/matrix_market_header.hpp"

namespace krylite::io {

/// Lines count from 1 within the text that was parsed, and 0 means none.
template <class T>
struct MarketLines {
    Triplets<T> entries;  ///< of an array, only the values
    std::int64_t line_ends = 0;
    std::int64_t first_above_diagonal = 0;
    std::int64_t first_below_diagonal = 0;
    std::int64_t bad_line = 0;  ///< where parsing stopped
    std::string complaint;
    std::optional<std::size_t> vectors_start;  ///< the place in the text where AmgX's vectors start
};

/// Parses whole lines. An entry after the first `most_entries` makes a bad line, unless vectors are due.
template <class T>
MarketLines<T> parse_market_lines(std::string_view text, const MarketHeader& header, std::int64_t most_entries);

}  // namespace krylite::io
