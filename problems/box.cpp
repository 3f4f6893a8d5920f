#include "problems/box.hpp"

#include <limits>

#include "core/error.hpp"
#include "krylite/csr.hpp"
#include "problems/equation.hpp"

namespace krylite::problems {
namespace {

void check_limit(double count, double limit, std::string_view things) {
    if (count <= limit) return;
    throw bad_input("the problem would have {:.3g} {}, and the limit is {}; lower {} or {}", count, things, limit,
                    keys::points[0].key, keys::refine.key);
}

}  // namespace

Grid grid_of(const Options& options) {
    Grid grid{keys::dimensions.integer(options)};
    const Formula size = formula_of(options, keys::size.key, {1, grid.dimensions});
    const Formula origin = formula_of(options, keys::origin.key, {1, grid.dimensions});
    if (size.varies() || origin.varies())
        throw bad_input("{} cannot depend on x, y or z", (size.varies() ? size : origin).key());
    double points = 1;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        const double extent = size.positive({}, axis % size.size());
        const double in_proportion = std::round(extent / size({}) * (keys::points[0].real(options) + 1));
        const double interior = keys::points[axis].real(options, std::max(1.0, in_proportion - 1));
        const double cells = std::ldexp(interior + 1, keys::refine.integer(options));
        points *= cells + 1;
        check_limit(points, 1e18, "grid points");
        grid.cells[axis] = static_cast<std::int64_t>(cells);
        grid.origin[axis] = origin({}, axis % origin.size());
        grid.spacing[axis] = extent / cells;
    }
    return grid;
}

void check_index_limit(double count, std::string_view things) {
    check_limit(count, std::numeric_limits<Index>::max(), things);
}

}  // namespace krylite::problems
