#pragma once

#include <cstdint>
#include <string_view>

#include "io/assemble.hpp"
#include "io/input_file.hpp"

namespace krylite::io {

struct MarketHeader {
    static constexpr std::size_t longest_line = 1'000'000;

    bool is_array = false;
    int numbers_per_value = 1;  ///< 0 for a pattern, 2 for complex values
    Symmetry symmetry = Symmetry::general;
    Index rows = 0;
    Index columns = 0;
    std::int64_t entries = 0;    ///< the lines of data that must follow
    std::int64_t size_line = 0;  ///< the number of the header's last line

    [[nodiscard]] int numbers_per_entry() const { return numbers_per_value + (is_array ? 0 : 2); }
};

/// Reads up to and including the size line. Refuses sizes that the file or the memory cannot hold.
MarketHeader read_market_header(InputFile& file);

/// Of the next `most` bytes, those that form whole lines. Empty only at the end of the file.
std::string_view peek_lines(InputFile& file, std::size_t most, std::int64_t line);

}  // namespace krylite::io
