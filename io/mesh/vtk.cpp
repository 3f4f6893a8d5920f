#include "io/mesh/vtk.hpp"

#include <yaml-cpp/binary.h>

#include <bit>

#include "io/packer.hpp"
#include "problems/elements/simplex.hpp"

namespace krylite::io {
namespace {

using problems::Field;
using problems::Grid;
using problems::Point;

/// Cells of one shape, with their corners in VTK's order.
struct VtkCells {
    std::uint8_t type = 0;
    int corners = 0;
    std::vector<std::int64_t> point{};
};

template <class T>
std::string_view bytes_of(const T* items, std::size_t count) {
    return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

/// The size and the items form one stream of base64.
template <class T>
void write_array(Packer& out, std::string_view type, std::string_view name, int components,
                 const std::vector<T>& items) {
    constexpr std::size_t chunk = std::size_t{3} << 18;
    out.write(fmt::format(R"(<DataArray type="{}" Name="{}"{} format="binary">)", type, name,
                          components > 1 ? fmt::format(R"( NumberOfComponents="{}")", components) : ""));
    std::string_view rest = bytes_of(items.data(), items.size());
    const std::uint64_t size = rest.size();
    for (std::string part(bytes_of(&size, 1)); !part.empty() || !rest.empty(); part.clear()) {
        const std::string_view next = rest.substr(0, chunk - part.size());
        part += next;
        rest.remove_prefix(next.size());
        out.write(YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(part.data()), part.size()));
    }
    out.write("</DataArray>\n");
}

/// The first field is the one that a viewer shows at once.
void write_fields(Packer& out, std::string_view tag, const std::vector<Field>& fields) {
    if (fields.empty()) return;
    out.write(fmt::format("<{} {}=\"{}\">\n", tag, fields[0].components == 3 ? "Vectors" : "Scalars", fields[0].name));
    for (const Field& field : fields) write_array(out, "Float64", field.name, field.components, field.value);
    out.write(fmt::format("</{}>\n", tag));
}

void write_start(Packer& out, std::string_view type) {
    out.write(fmt::format(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"{}\" version=\"1.0\" byte_order=\"{}\" header_type=\"UInt64\">\n",
        type, std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian"));
}

void write_image(OutputFile& file, const Grid& grid, const std::vector<Field>& at_points) {
    Packer out(file, false);
    const auto triple = [](const Point& p) { return fmt::format("{} {} {}", p[0], p[1], p[2]); };
    const std::string extent = fmt::format("0 {} 0 {} 0 {}", grid.cells[0], grid.cells[1], grid.cells[2]);
    write_start(out, "ImageData");
    out.write(fmt::format("<ImageData WholeExtent=\"{0}\" Origin=\"{1}\" Spacing=\"{2}\">\n<Piece Extent=\"{0}\">\n",
                          extent, triple(grid.origin), triple(grid.spacing)));
    write_fields(out, "PointData", at_points);
    out.write("</Piece>\n</ImageData>\n</VTKFile>\n");
    out.finish();
}

void write_unstructured(OutputFile& file, const std::vector<Point>& points, const VtkCells& cells,
                        const std::vector<Field>& at_points, const std::vector<Field>& in_cells) {
    std::vector<std::int64_t> ends(cells.point.size() / cells.corners);
    for (std::size_t cell = 0; cell < ends.size(); ++cell) ends[cell] = (cell + 1) * cells.corners;
    Packer out(file, false);
    write_start(out, "UnstructuredGrid");
    out.write(fmt::format("<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                          points.size(), ends.size()));
    write_array(out, "Float64", "Points", 3, points);
    out.write("</Points>\n<Cells>\n");
    write_array(out, "Int64", "connectivity", 1, cells.point);
    write_array(out, "Int64", "offsets", 1, ends);
    write_array(out, "UInt8", "types", 1, std::vector<std::uint8_t>(ends.size(), cells.type));
    out.write("</Cells>\n");
    write_fields(out, "PointData", at_points);
    write_fields(out, "CellData", in_cells);
    out.write("</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
    out.finish();
}

void write_grid_as_cells(OutputFile& file, const Grid& grid, const std::vector<Field>& at_points) {
    constexpr std::array<std::uint8_t, 3> line_quad_hexahedron{3, 9, 12};
    const auto [x, y, z] = grid.strides();
    const std::array<std::int64_t, 8> corners{0, x, x + y, y, z, x + z, x + y + z, y + z};
    VtkCells cells{line_quad_hexahedron[grid.dimensions - 1], 1 << grid.dimensions};
    std::vector<Point> points;
    for (std::int64_t point = 0; point < grid.point_count(); ++point) {
        const Grid::Place place = grid.place_of(point);
        points.push_back(grid.at(place));
        if (!grid.starts_a_cell(place)) continue;
        for (int corner = 0; corner < cells.corners; ++corner) cells.point.push_back(point + corners[corner]);
    }
    write_unstructured(file, points, cells, at_points, {});
}

/// VTK gives a left-handed cell a negative volume, so such a cell has two corners swapped.
VtkCells cells_of(const problems::Mesh& mesh) {
    constexpr std::array<std::uint8_t, 3> line_triangle_tetrahedron{3, 5, 10};
    const std::vector<Index>& nodes = mesh.elements[mesh.dimensions];
    VtkCells cells{line_triangle_tetrahedron[mesh.dimensions - 1], mesh.dimensions + 1, {nodes.begin(), nodes.end()}};
    for (Offset cell = 0; cell < mesh.cells(); ++cell) {
        const auto [a, b, c] = problems::Simplex(mesh, mesh.cell(cell)).edges();
        if (dot(cross(a, b), c) < 0)
            std::swap(cells.point[cell * cells.corners], cells.point[cell * cells.corners + 1]);
    }
    return cells;
}

}  // namespace

VtkFormat vtk_format_of(const std::filesystem::path& path) {
    const std::string ending = Packer::format_ending(path);
    if (ending == ".vti") return VtkFormat::image;
    return ending == ".vtu" ? VtkFormat::unstructured : VtkFormat::none;
}

void write_vtk(OutputFile& file, const problems::SolutionFields& fields) {
    if (const auto* mesh = std::get_if<const problems::Mesh*>(&fields.domain)) {
        write_unstructured(file, (*mesh)->points, cells_of(**mesh), fields.at_points, fields.in_cells);
    } else if (vtk_format_of(file.path()) == VtkFormat::image) {
        write_image(file, *std::get<const Grid*>(fields.domain), fields.at_points);
    } else {
        write_grid_as_cells(file, *std::get<const Grid*>(fields.domain), fields.at_points);
    }
}

}  // namespace krylite::io
