#pragma once

#include <string_view>

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"

namespace krylite::io {

bool is_harwell_boeing(std::string_view start);

/// An assembled Harwell-Boeing or Rutherford-Boeing matrix, with its right-hand sides and guesses.
FileContents read_harwell_boeing(InputFile& file);

}  // namespace krylite::io
