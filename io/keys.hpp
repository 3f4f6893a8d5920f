// The keys that name the files which a run reads and writes.
#pragma once

#include "core/option.hpp"

namespace krylite::io::keys {

constexpr Option matrix{.key = "problem.matrix",
                        .kind = Option::Kind::path,
                        .default_value = "",
                        .help =
                            "The matrix: Matrix Market, Harwell-Boeing, PETSc binary, .npz, .npy or triplets; "
                            "plain, compressed or in an archive"};
constexpr Option mirror{
    .key = "problem.mirror",
    .kind = Option::Kind::boolean,
    .default_value = "",
    .words = "symmetric|hermitian",
    .help = "Whether to complete a matrix of which only one triangle is stored. Solving such a file needs an answer"};
constexpr Option petsc_values{.key = "problem.petsc_values",
                              .default_value = "auto",
                              .words = "auto|single|double|complex_single|complex_double",
                              .help = "The type of the values in PETSc files, which those do not record"};
constexpr Option rhs{.key = "problem.rhs",
                     .kind = Option::Kind::path,
                     .default_value = "ones",
                     .words = "ones|row_sums|matrix_file|equation",
                     .help =
                         "The right-hand side. With row_sums, x is all ones. If this key is not given and "
                         "the matrix file or the equation has a right-hand side, that is used"};
constexpr Option initial_guess{.key = "problem.initial_guess",
                               .kind = Option::Kind::path,
                               .default_value = "zeros",
                               .words = "zeros|matrix_file",
                               .help = "Where the iteration starts"};

constexpr Option null_space{
    .key = "problem.null_space",
    .kind = Option::Kind::path,
    .default_value = "",
    .help = "Vectors that A sends to zero, one a column. A constant on each floating region is found without this"};
constexpr Option near_null_space{.key = "problem.near_null_space",
                                 .kind = Option::Kind::path,
                                 .default_value = "",
                                 .help = "Vectors that A makes small, one a column, for amg's coarse levels to keep"};
constexpr Option coordinates{
    .key = "problem.coordinates",
    .kind = Option::Kind::path,
    .default_value = "",
    .help = "For elasticity, a row of 2 or 3 coordinates for each node, from which amg takes the rigid-body modes"};

constexpr Option solution{
    .key = "output.solution",
    .kind = Option::Kind::path,
    .default_value = "",
    .help = "Where to write x: as .npy, .npz, .petsc, .vtu or .vti by its ending, or else as Matrix Market"};
constexpr Option history{.key = "output.history",
                         .kind = Option::Kind::path,
                         .default_value = "",
                         .help = "Where to write the relative residual of each iteration, as CSV"};
constexpr Option report{.key = "output.report",
                        .kind = Option::Kind::path,
                        .default_value = "",
                        .help = "Where to write the report, as JSON"};

}  // namespace krylite::io::keys
