#pragma once

#include "core/option.hpp"
#include "krylite/csr.hpp"

namespace krylite::problems {

constexpr Option generator_option{
    .key = "problem.generator",
    .default_value = "",
    .words = "uniform|banded|long_tailed|density",
    .help = "A seeded random matrix of the size in problem.random, in place of problem.matrix"};

/// `problem.generator` and the keys of `problem.random`.
OptionTable random_option_table();

/// Square, unsymmetric and strictly diagonally dominant. The options alone decide every bit of it.
Csr<double> random_matrix(const Options& options);

}  // namespace krylite::problems
