#pragma once

#include <string_view>

#include "io/input_file.hpp"
#include "io/matrix_data.hpp"
#include "io/output_file.hpp"

namespace krylite::io {

bool is_matrix_market(std::string_view start);

FileContents read_matrix_market(InputFile& file);

/// As an array, in the fewest digits that read back exactly.
void write_matrix_market(OutputFile& file, const AnyDense& vectors);

}  // namespace krylite::io
