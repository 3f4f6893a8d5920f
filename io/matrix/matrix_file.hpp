// Matrices and vectors from files of any format that we read. The content tells the format, not the name.
#pragma once

#include <filesystem>

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"
#include "io/matrix/petsc/petsc_binary.hpp"

namespace krylite::io {

struct MatrixFile {
    AnyCsr matrix;
    std::optional<AnyDense> rhs{};     ///< if the file holds one
    std::vector<std::string> notes{};  ///< what the reader had to assume
    std::optional<AnyDense> guess{};
    RhsRemarks rhs_remarks{};
};

struct VectorFile {
    AnyDense vectors;
    std::vector<std::string> notes{};
};

/// Plain text does not say which it is.
enum class Wanted { matrix, vectors };

FileContents read_contents(InputFile& file, Wanted wanted, PetscValues petsc_values);

/// The zeros of a dense matrix are left out; those that a sparse one stores are kept.
MatrixFile as_matrix(FileContents contents);

MatrixFile read_matrix(const std::filesystem::path& path, PetscValues petsc_values = PetscValues::unknown);

/// The file's vectors. Of a file with a matrix and a right-hand side, that is the right-hand side.
VectorFile read_vectors(const std::filesystem::path& path, PetscValues petsc_values = PetscValues::unknown);

}  // namespace krylite::io
