#pragma once

#include <string>

#include "core/matrix_data.hpp"

namespace krylite::app {

/// An SVG of at most 256 square cells a side, each darker for more entries. It stays under 1 MB for any matrix.
std::string sparsity_picture(const AnyCsr& matrix);

}  // namespace krylite::app
