// Solutions in VTK's XML formats, which ParaView opens.
#pragma once

#include "io/output_file.hpp"
#include "problems/discretisation.hpp"

namespace krylite::io {

enum class VtkFormat { none, image, unstructured };

/// By the ending, .vti or .vtu, which one for compression may follow.
VtkFormat vtk_format_of(const std::filesystem::path& path);

/// A grid gets the format that the name asks for. A mesh is always unstructured.
void write_vtk(OutputFile& file, const problems::SolutionFields& fields);

}  // namespace krylite::io
