#pragma once

#include <functional>
#include <string_view>

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"
#include "io/packer.hpp"

namespace krylite::io {

/// The type of the values, which the file does not record.
enum class PetscValues { unknown, real_single, real_double, complex_single, complex_double };

bool is_petsc_binary(std::string_view start);

/// A vector, or a matrix with the first vector after it, if there is one. Later objects are ignored.
FileContents read_petsc_binary(InputFile& file, PetscValues values);

/// The first row to read, and the end, of so many.
using RowChoice = std::function<std::pair<Offset, Offset>(Offset rows)>;

/// Some rows of a matrix and of its vector. Nothing, unless the file is a plain one with a square, sparse system.
std::optional<FileContents> read_petsc_rows(const std::filesystem::path& path, PetscValues values,
                                            const RowChoice& choose);

/// In double precision, and with 32-bit integers where those suffice. Several vectors make a dense matrix.
void write_petsc_binary(Packer& out, const AnyDense& vectors);
void write_petsc_binary(Packer& out, const AnyCsr& matrix, const AnyDense* rhs);

}  // namespace krylite::io
