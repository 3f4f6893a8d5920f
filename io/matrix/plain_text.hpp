// Tables of numbers with no header, as MATLAB's `save -ascii`, NumPy's `savetxt` and spreadsheets write them.
#pragma once

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"

namespace krylite::io {

/// Each column is a vector.
AnyDense read_text_vectors(InputFile& file);

/// Lines of "row column value" or "row column real imaginary". Otherwise one vector, or a square dense matrix.
FileContents read_text_matrix(InputFile& file);

}  // namespace krylite::io
