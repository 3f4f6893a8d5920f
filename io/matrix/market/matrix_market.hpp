#pragma once

#include <string_view>

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"
#include "io/packer.hpp"

namespace krylite::io {

bool is_matrix_market(std::string_view start);

FileContents read_matrix_market(InputFile& file);

/// In the fewest digits that read back exactly.
void write_matrix_market(Packer& out, const AnyDense& vectors);
void write_matrix_market(Packer& out, const AnyCsr& matrix);

}  // namespace krylite::io
