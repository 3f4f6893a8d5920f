#include "apps/inspect/sparsity_picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/parallel.hpp"

namespace krylite::app {
namespace {

constexpr Offset most_cells = 256;
constexpr Offset most_pixels = 768;
constexpr auto shades = std::to_array<std::string_view>({"#9ecae1", "#6baed6", "#3182bd", "#08519c", "#08306b"});

constexpr std::string_view picture_start = R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">
<rect width="100%" height="100%" fill="white"/>
<rect x="15.5" y="15.5" width="{}" height="{}" fill="none" stroke="#999999"/>
<text x="16" y="{}" font-family="sans-serif" font-size="14">{} x {}, {} non-zeros; a cell is {} x {}</text>
<g transform="translate(16 16) scale({})" fill="none" stroke-width="1" shape-rendering="crispEdges">
)svg";

struct Cells {
    Offset side = 1;  ///< in rows and columns of the matrix
    Offset height = 1, width = 1;
    std::vector<Offset> entries{};
};

Offset parts(Offset size, Offset part) { return std::max<Offset>(1, (size + part - 1) / part); }

template <class T>
Cells count_entries(const Csr<T>& a) {
    const Offset side = parts(std::max(a.rows, a.columns), most_cells);
    Cells cells{side, parts(a.rows, side), parts(a.columns, side)};
    cells.entries.resize(cells.height * cells.width);
    parallel_tasks(cells.height, [&](Offset y) {
        const Offset end = a.row_start[std::min<Offset>(a.rows, (y + 1) * side)];
        for (Offset k = a.row_start[y * side]; k < end; ++k)
            ++cells.entries[y * cells.width + a.column[k] / Index(side)];
    });
    return cells;
}

/// One outline for each shade. The scale is logarithmic, so that a lone entry shows beside a full diagonal.
std::array<std::string, shades.size()> outlines(const Cells& cells) {
    const double fullest = std::log1p(double(std::ranges::max(cells.entries)));
    std::array<std::string, shades.size()> paths;
    for (Offset y = 0; y < cells.height; ++y) {
        const auto shade_at = [&](Offset x) {
            const auto entries = double(cells.entries[y * cells.width + x]);
            return entries == 0 ? -1 : int(std::ceil(std::log1p(entries) / fullest * shades.size())) - 1;
        };
        for (Offset x = 0, end = 0; x < cells.width; x = end) {
            const int shade = shade_at(x);
            while (end < cells.width && shade_at(end) == shade) ++end;
            if (shade >= 0) paths[shade] += fmt::format("M{} {}.5h{}", x, y, end - x);
        }
    }
    return paths;
}

template <class T>
std::string picture_of(const Csr<T>& a) {
    const Cells cells = count_entries(a);
    const Offset scale = most_pixels / std::max(cells.height, cells.width);
    const Offset width = cells.width * scale, height = cells.height * scale;
    std::string svg = fmt::format(picture_start, most_pixels + 32, height + 56, width + 1, height + 1, height + 40,
                                  a.rows, a.columns, a.nonzeros(), cells.side, cells.side, scale);
    const auto paths = outlines(cells);
    for (std::size_t shade = 0; shade < shades.size(); ++shade) {
        if (!paths[shade].empty()) svg += fmt::format("<path stroke=\"{}\" d=\"{}\"/>\n", shades[shade], paths[shade]);
    }
    return svg + "</g>\n</svg>\n";
}

}  // namespace

std::string sparsity_picture(const AnyCsr& matrix) {
    return std::visit([](const auto& a) { return picture_of(a); }, matrix);
}

}  // namespace krylite::app
