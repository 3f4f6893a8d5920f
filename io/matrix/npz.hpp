// Zip archives of NumPy arrays, as scipy.sparse.save_npz and numpy.savez write them.
#pragma once

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"
#include "io/packer.hpp"

namespace krylite::io {

/// A sparse matrix in any of SciPy's formats, or the archive's only array.
FileContents read_npz(InputFile& file);

/// As CSR.
void write_npz(Packer& out, const AnyCsr& matrix);

}  // namespace krylite::io
