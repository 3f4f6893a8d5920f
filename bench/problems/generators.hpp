#pragma once

#include <functional>
#include <utility>

#include "bench/problems/problem.hpp"
#include "core/hash.hpp"
#include "problems/point.hpp"

namespace krylite::bench {

using Vec = problems::Point;
using Row = std::vector<std::pair<Index, double>>;

/// Uniform in [0, 1): the SplitMix64 finaliser of a key and one of eight streams.
inline double uniform(std::uint64_t key, std::uint64_t stream = 0) {
    return double(scramble(key * 8 + stream) >> 11) * 0x1p-53;
}

/// Builds a square matrix in parallel. `fill(i, row)` appends the entries of row i in any order; repeats are summed.
Csr<double> by_rows(Index rows, const std::function<void(Index, Row&)>& fill);

/// The problem whose rows follow the numbering of `grid`, `block` of them at each point.
Problem on_grid(Grid grid, Csr<double> a, int block = 1);

/// Makes row and column `order[i]` the i-th, and drops those that `order` leaves out.
void renumber(Problem& problem, const std::vector<Index>& order);

Problem poisson(Grid grid);  ///< the Laplacian, with constant coefficients
Problem diffusion(Grid grid);
Problem anisotropic(Grid grid);
Problem jumps(Grid grid);        ///< finite volumes, a random coefficient from 1 to 100 in each cell
Problem convection(Grid grid);   ///< convection and diffusion, with an upwinded recirculating wind
Problem diffusion27(Grid grid);  ///< trilinear elements, a random coefficient from 1 to 10 in each cell
Problem elasticity(Grid grid);   ///< trilinear elasticity, Young's modulus from 1 to 10, clamped on one face
Problem tets(Grid grid);         ///< linear tetrahedra on an irregular mesh, in Cuthill-McKee order
Problem powerlaw(Grid line);     ///< Pareto row lengths, mean 14 and up to a twentieth of the rows

// Spoilers break a problem's regularity as real applications do.
void fix_boundary_rows(Problem& problem);  ///< boundary rows become identity rows; their columns stay
void add_far_entries(Problem& problem);    ///< one row in 1000 gains three symmetric far entries
void keep_ball(Problem& problem);          ///< only the points inside the inscribed ball remain
void decouple_outside(Problem& problem);   ///< points outside that ball become decoupled identity rows
void shuffle(Problem& problem);            ///< a random symmetric renumbering

}  // namespace krylite::bench
