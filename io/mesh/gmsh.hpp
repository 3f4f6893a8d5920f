#pragma once

#include "io/input_file.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::io {

/// MSH 2.2 or 4.1, as text or binary. The nodes keep the file's order, without those that no cell uses.
problems::Mesh read_gmsh(InputFile& file);

}  // namespace krylite::io
