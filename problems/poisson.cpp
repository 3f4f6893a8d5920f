#include "problems/poisson.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "io/host_memory.hpp"

namespace krylite::problems {
namespace {

constexpr Option dimensions_option{.key = "problem.grid.dimensions",
                                   .kind = Option::Kind::integer,
                                   .fallback = "3",
                                   .low = 1,
                                   .high = 3,
                                   .help = "The number of space dimensions of a built-in problem"};
constexpr Option points_option{.key = "problem.grid.points",
                               .kind = Option::Kind::integer,
                               .fallback = "32",
                               .low = 1,
                               .help = "The interior grid points along each side. Each point is one unknown"};

/// Calls visit(row, place in the row, column, value) for every entry. One thread visits a row, columns ascending.
template <class Visit>
void for_each_entry(int dimensions, Index points, Visit visit) {
    const Index height = dimensions > 1 ? points : 1;
    const Index depth = dimensions > 2 ? points : 1;
    const Index plane = points * height;
#pragma omp parallel for collapse(2) if (plane * depth > 16384)
    for (Index z = 0; z < depth; ++z) {
        for (Index y = 0; y < height; ++y) {
            for (Index x = 0; x < points; ++x) {
                const Index row = z * plane + y * points + x;
                Offset place = 0;
                if (z > 0) visit(row, place++, row - plane, -1.0);
                if (y > 0) visit(row, place++, row - points, -1.0);
                if (x > 0) visit(row, place++, row - 1, -1.0);
                visit(row, place++, row, 2.0 * dimensions);
                if (x + 1 < points) visit(row, place++, row + 1, -1.0);
                if (y + 1 < height) visit(row, place++, row + points, -1.0);
                if (z + 1 < depth) visit(row, place++, row + plane, -1.0);
            }
        }
    }
}

}  // namespace

OptionTable grid_option_table() { return {dimensions_option, points_option}; }

Csr<double> poisson(int dimensions, Index points) {
    const double unknowns = std::pow(points, dimensions);
    if (unknowns > std::numeric_limits<Index>::max()) {
        throw bad_input("{} = {} gives {:.3g} unknowns, and the limit is {}", points_option.key, points, unknowns,
                        std::numeric_limits<Index>::max());
    }
    io::require_memory(io::csr_bytes<double>(unknowns, unknowns * (2 * dimensions + 1)), "the Poisson matrix");

    const auto rows = static_cast<Index>(unknowns);
    Csr<double> a{rows, rows, io::large_array<Offset>(static_cast<std::size_t>(rows) + 1), {}, {}};
    for_each_entry(dimensions, points,
                   [&](Index row, Offset place, Index, double) { a.row_start[row + 1] = place + 1; });
    std::partial_sum(a.row_start.begin(), a.row_start.end(), a.row_start.begin());
    a.column = io::large_array<Index>(a.nonzeros());
    a.value = io::large_array<double>(a.nonzeros());
    for_each_entry(dimensions, points, [&](Index row, Offset place, Index column, double value) {
        a.column[a.row_start[row] + place] = column;
        a.value[a.row_start[row] + place] = value;
    });
    return a;
}

Csr<double> poisson(const Options& options) {
    return poisson(dimensions_option.integer(options), points_option.integer(options));
}

}  // namespace krylite::problems
