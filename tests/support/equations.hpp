#pragma once

#include "apps/run/problem.hpp"
#include "apps/run/run.hpp"
#include "tests/support/catch.hpp"

namespace krylite::test {

inline Options equation(std::string_view name, int dimensions, Index points) {
    Options options{{"problem.equation", name}, {"device", "cpu"}, {"solver.rtol", "1e-10"}};
    return options.set("problem.grid.dimensions", dimensions).set("problem.grid.points", points);
}

inline Csr<double> poisson(int dimensions, Index points) {
    return std::get<0>(app::load_matrix(equation("poisson", dimensions, points)).matrix);
}

/// The powers of two by which one more refinement lowers the errors.
inline problems::Errors observed_order(Options options) {
    const app::Report coarse = app::run(options).report;
    const app::Report fine =
        app::run(options.set("problem.refine", std::stoi(options.get("problem.refine")) + 1)).report;
    CHECK(fine.overall().status == Status::converged);
    CHECK(std::abs(*coarse.mesh_width / *fine.mesh_width - 2) < 1e-9);
    return {std::log2(coarse.errors->l2 / fine.errors->l2), std::log2(coarse.errors->max / fine.errors->max)};
}

}  // namespace krylite::test
