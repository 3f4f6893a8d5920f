// Matrices and vectors from files of any format that we read. The content tells the format, not the name.
#pragma once

#include <filesystem>

#include "io/matrix_data.hpp"

namespace krylite::io {

struct MatrixFile {
    AnyCsr matrix;
    std::optional<AnyDense> rhs{};     ///< if the file holds one
    std::vector<std::string> notes{};  ///< what the reader had to assume
};

struct VectorFile {
    AnyDense vectors;
    std::vector<std::string> notes{};
};

/// The zeros of a dense matrix are left out; those that a sparse one stores are kept.
MatrixFile read_matrix(const std::filesystem::path& path);

/// The file's vectors. Of a file with a matrix and a right-hand side, that is the right-hand side.
VectorFile read_vectors(const std::filesystem::path& path);

}  // namespace krylite::io
