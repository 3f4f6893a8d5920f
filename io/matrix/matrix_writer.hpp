// Matrices and vectors into files. The ending of the name tells the format, and numbers read back exactly.
#pragma once

#include "core/matrix_data.hpp"
#include "io/output_file.hpp"

namespace krylite::io {

/// Throws if the name has an ending that is none of our formats'.
void check_format_name(const std::filesystem::path& path);

/// As Matrix Market, unless the name asks for another format.
void write_vectors(OutputFile& file, const AnyDense& vectors);

/// Likewise. Returns the notes of `contents`, and what the format has no place for.
std::vector<std::string> write_contents(OutputFile& file, FileContents contents);

}  // namespace krylite::io
