#pragma once

#include "io/problem.hpp"

namespace krylite::test {

inline Csr<double> poisson(int dimensions, Index points) {
    Options options{{"problem.equation", "poisson"}};
    options.set("problem.grid.dimensions", dimensions).set("problem.grid.points", points);
    return std::get<0>(io::load_matrix(options).matrix);
}

}  // namespace krylite::test
