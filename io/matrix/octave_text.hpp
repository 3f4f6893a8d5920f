// The text that Octave's `save` writes by default: for each variable, comments with its name, type and size, and then
// its values.
#pragma once

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"

namespace krylite::io {

bool is_octave_text(std::string_view start);

/// The file must hold one variable.
FileContents read_octave_text(InputFile& file);

}  // namespace krylite::io
