#pragma once

#include <string_view>

#include "io/input_file.hpp"
#include "io/matrix_data.hpp"

namespace krylite::io {

bool is_petsc_binary(std::string_view start);

/// A vector, or a sparse matrix with the vector that follows it, if one does. Later objects are ignored.
FileContents read_petsc_binary(InputFile& file);

}  // namespace krylite::io
