// Solutions in VTK's XML formats, which ParaView opens.
#pragma once

#include <vector>

#include "io/output_file.hpp"
#include "problems/grid.hpp"

namespace krylite::io {

enum class VtkFormat { none, image, unstructured };

/// By the ending, .vti or .vtu, which one for compression may follow.
VtkFormat vtk_format_of(const std::filesystem::path& path);

/// Values at the points or in the cells.
struct Field {
    std::string_view name;
    int components = 1;
    std::vector<double> value{};
};

/// Cells of one shape, with their corners in VTK's order.
struct VtkCells {
    std::uint8_t type = 0;
    int corners = 0;
    std::vector<std::int64_t> point{};
};

void write_vtk(OutputFile& file, const std::vector<Point>& points, const VtkCells& cells,
               const std::vector<Field>& at_points, const std::vector<Field>& in_cells);

/// In the format that the name asks for.
void write_vtk(OutputFile& file, const Grid& grid, const std::vector<Field>& at_points);

}  // namespace krylite::io
