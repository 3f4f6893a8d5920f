#include <limits>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

TEST_CASE("auto takes CG only for a symmetric matrix whose diagonal has one sign", "[driver]") {
    const Dense<double> b = random_vector<double>(63);
    const Sparse<double> symmetric = grid_matrix<double>(9, 7, 1, 2);
    const Solution<double> found = solve(symmetric, b);
    CHECK(found.config.get("solver.method") == "cg");
    CHECK(found.config.get("preconditioner.type") == (found.config.get("device") == "cpu" ? "ic0" : "jacobi"));
    CHECK(solve(grid_matrix<double>(9, 7, 1, 2, 1e-6), b).config.get("solver.method") != "cg");
    CHECK(solve<double>(-symmetric, b).config.get("solver.method") == "cg");

    Dense<double> again = Dense<double>::Zero(63);
    CHECK(Solver<double>(to_csr(symmetric).view(), found.config).solve(in(b), out(again)));
    CHECK((again.array() == found.x.array()).all());
}

TEST_CASE("Penalty rows fool the plain stop, but not the guarded one", "[driver][quick]") {
    Sparse<double> a = grid_matrix<double>(12, 12, 1, 2);
    Dense<double> b = random_vector<double>(a.rows());
    for (int i = 0; i < 12; ++i) b[i] *= (a.coeffRef(i, i) = 1e30);
    const Dense<double> exact = solve_directly(a, b);
    for (const MethodChoice& method : methods) {
        INFO(method.name);
        const Solution<double> guarded = solve(a, b, "solver.method=" + method.name);
        CHECK(guarded.result.status == Status::converged);
        CHECK(relative_error(guarded.x, exact) < 1e-5);
        const Solution<double> plain = solve(a, b, "solver.stop=plain solver.method=" + method.name);
        CHECK(plain.result.status == Status::converged);
        CHECK(relative_error(plain.x, exact) > 0.01);
    }
}

TEST_CASE("A residual that drifted from the true one is taken up again", "[driver][quick]") {
    const Sparse<double> a = grid_matrix<double>(12, 12, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    for (const MethodChoice& method : methods) {
        INFO(method.name);
        Dense<double> x = 1e14 * random_vector<double>(a.rows(), 2);
        CHECK(Solver<double>(upload(a), options("solver.method=" + method.name)).solve(in(b), out(x)));
        CHECK(relative_error<double>(a * x, b) <= 1e-8);
    }
}

TEST_CASE("The iteration limit is exact, and atol ends a solve early", "[driver][quick]") {
    const Sparse<double> a = grid_matrix<double>(40, 40, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    for (const MethodChoice& method : methods) {
        const std::string settings = "solver.method=" + method.name;
        for (const int limit : {0, 1, 8, 37}) {
            INFO(method.name << ", " << limit);
            const Solution<double> found = solve(a, b, settings + " solver.max_iterations=" + std::to_string(limit));
            CHECK(found.result.status == Status::iteration_limit);
            CHECK(found.result.iterations == limit);
            CHECK(std::abs(relative_error<double>(a * found.x, b) - found.result.relative_residual) < 1e-12);
        }
        const Solution<double> loose = solve(a, b, settings + " solver.atol=0.01");
        CHECK(loose.result.status == Status::converged);
        CHECK((b - a * loose.x).norm() <= 0.01);
        CHECK((b - a * loose.x).norm() > 1e-4);
    }
}

TEST_CASE("A monitor sees each iteration and can cancel", "[driver][quick]") {
    const Sparse<double> a = grid_matrix<double>(40, 40, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    Solver<double> solver(upload(a));
    std::vector<double> seen{1};
    solver.set_monitor([&](int iteration, double residual) { return seen.push_back(residual), iteration < 20; });
    Dense<double> x = Dense<double>::Zero(a.rows());
    const Result cancelled = solver.solve(in(b), out(x));
    CHECK(cancelled.status == Status::cancelled);
    CHECK(cancelled.history == seen);
    CHECK(std::abs(relative_error<double>(a * x, b) - seen.back()) < 1e-10);
    solver.set_monitor({});
    CHECK(solver.solve(in(b), out(x)));
}

TEST_CASE("Failures name their cause", "[driver][quick]") {
    const Dense<double> b = random_vector<double>(144);
    const Result windy = solve(grid_matrix<double>(12, 12, 1, 0, 9), b,
                               "solver.method=cg preconditioner.type=jacobi solver.max_iterations=300")
                             .result;
    CHECK(windy.status == Status::not_symmetric);
    CHECK_CONTAINS(windy.message, "A(1,2) = -1 and A(2,1) = -10");

    const Sparse<double> swap = from_entries<double>(2, 2, {{0, 1, 1}, {1, 0, 1}});
    const Result pivot = solve<double>(swap, b.head(2), "preconditioner.type=ilu0").result;
    CHECK(pivot.status == Status::zero_pivot);
    CHECK_CONTAINS(pivot.message, "row 1");
    CHECK_CONTAINS(solve<double>(swap, b.head(2), "preconditioner.type=jacobi").notes, "took 1 for 2 zero diagonal");

    CHECK(solve(grid_matrix<double>(12, 12, 1, 2), b, "solver.rtol=1e-19").result.status == Status::rounding_limit);
}

TEST_CASE("Bad systems are refused", "[driver]") {
    CHECK_CONTAINS(refusal([] { Solver<double>(upload(Sparse<double>(3, 4))); }), "3 x 4");
    Solver<double> solver(upload(grid_matrix<double>(3, 1, 1)));
    std::vector<double> b{1, 2, 3}, x(3), too_short(2);
    CHECK_CONTAINS(refusal([&] { (void)solver.solve(too_short, x); }), "b has 2");
    x[1] = std::numeric_limits<double>::quiet_NaN();
    CHECK_CONTAINS(refusal([&] { (void)solver.solve(b, x); }), "initial guess");
    CHECK_CONTAINS(refusal([&] { (void)solver.solve(x, b); }), "right-hand side");
    CHECK_CONTAINS(refusal([] { Context("cuda:99"); }, Fault::machine), "no GPU");
}

TEST_CASE("A cancellation holds for every right-hand side", "[driver][quick]") {
    constexpr int count = 11;
    const Sparse<double> a = grid_matrix<double>(30, 30, 1, 3);
    const Dense<double> b = random_vector<double>(count * a.rows());
    Dense<double> x = Dense<double>::Zero(b.size());
    Solver<double> solver(upload(a), options("preconditioner.type=none"));
    solver.set_monitor([calls = 0](int, double) mutable { return ++calls != 3; });
    CHECK(std::ranges::count(solver.solve(in(b), out(x), count), Status::cancelled, &Result::status) == count);
}

}  // namespace krylite::test
