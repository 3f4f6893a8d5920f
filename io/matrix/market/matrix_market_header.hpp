#pragma once

#include <cstdint>
#include <string_view>

#include "io/input_file.hpp"
#include "io/matrix/assemble.hpp"

namespace krylite::io {

/// What a line such as "%%AMGX 2 2 diagonal rhs solution" declares.
struct AmgxHeader {
    Index block_size = 1;
    int first_index = 1;
    bool diagonal = false;  ///< the diagonal blocks come after the other entries
    bool rhs = false;
    bool solution = false;

    [[nodiscard]] bool has_vectors() const { return diagonal || rhs || solution; }
};

struct MarketHeader {
    bool is_array = false;
    int numbers_per_value = 1;  ///< 0 for a pattern, 2 for complex values
    Symmetry symmetry = Symmetry::general;
    Index rows = 0;
    Index columns = 0;
    std::int64_t entries = 0;    ///< the lines of data that must follow
    std::int64_t size_line = 0;  ///< the number of the header's last line
    AmgxHeader amgx;

    [[nodiscard]] int numbers_per_entry() const { return numbers_per_value + (is_array ? 0 : 2); }
};

/// Reads up to and including the size line. Refuses sizes that the file or the memory cannot hold.
MarketHeader read_market_header(InputFile& file);

}  // namespace krylite::io
