// Systems on which a small residual is not a small error, or a right x has a large residual.
#include <fmt/core.h>

#include <cmath>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// Whole numbers from 1 to 9 that change only from layer to layer, so that the soft layers alone carry a flow.
Dense<double> steps_between_layers(int nx, int ny) {
    return Dense<double>::NullaryExpr(Eigen::Index{nx} * ny, [=](Eigen::Index i) {
        const Eigen::Index layer = i / nx * 7 / ny;
        return layer == 6 ? 1.0 : double(1 + layer - layer % 2);
    });
}

/// Two copies of `a`, the second in other units and driven by the first.
Sparse<double> two_fields(const Sparse<double>& a, double row_unit, double column_unit) {
    const auto n = int(a.rows());
    Entries<double> entries;
    for (int i = 0; i < n; ++i) {
        for (Sparse<double>::InnerIterator it(a, i); it; ++it) {
            entries.emplace_back(i, it.col(), it.value());
            entries.emplace_back(n + i, n + it.col(), row_unit * it.value() / column_unit);
        }
        entries.emplace_back(n + i, i, 0.1 * row_unit);
    }
    return from_entries(2 * n, 2 * n, entries);
}

Sparse<double> without_boundary(Sparse<double> a) {
    a.diagonal() -= a * Dense<double>::Ones(a.rows());
    return a;
}

}  // namespace

TEST_CASE("Layers of high contrast are right, where the plain stop leaves them at zero", "[error][quick]") {
    const Sparse<double> a = layered_matrix(14, 28, GENERATE(1e9, 1e12));
    const Dense<double> exact = steps_between_layers(14, 28);
    for (const std::string settings : {"", "preconditioner.type=amg", "solver.method=gmres", "precision=mixed"}) {
        INFO(settings);
        const Solution<double> found = solve<double>(a, a * exact, settings);
        CHECK(found.result);
        CHECK(relative_error(found.x, exact) < 1e-5);
        CHECK(found.result.estimated_error <= 1e-5);
        CHECK(std::ssize(found.result.history) == found.result.iterations + 1);
    }
    const Solution<double> plain = solve<double>(a, a * exact, "solver.stop=plain preconditioner.type=jacobi");
    CHECK(plain.result);
    CHECK(relative_error(plain.x, exact) > 0.1);
    CHECK(std::isinf(plain.result.estimated_error));
}

TEMPLATE_TEST_CASE("Each field is right in its own units", "[error][quick]", double, ComplexDouble) {
    const auto [row_unit, column_unit] = GENERATE(std::pair(1e-12, 1e-12), std::pair(1e-6, 1e-14), std::pair(1.0, 1e9));
    const Sparse<TestType> a =
        two_fields(grid_matrix<double>(15, 14, 1, 2), row_unit, column_unit).template cast<TestType>();
    Dense<TestType> exact = random_vector<TestType>(a.rows());
    exact.tail(210) *= column_unit;
    const Solution<TestType> found = solve<TestType>(a, a * exact);
    CHECK(found.result);
    CHECK(relative_error<TestType>(found.x.head(210), exact.head(210)) < 1e-5);
    CHECK(relative_error<TestType>(found.x.tail(210), exact.tail(210)) < 1e-5);
}

TEST_CASE("x is right in what varies, and in its change from the guess", "[error][quick]") {
    const Sparse<double> a = grid_matrix<double>(25, 24, 1, 3);
    const Dense<double> small = 1e-7 * random_vector<double>(a.rows());
    Solver<double> solver(upload(a));

    Dense<double> x = Dense<double>::Zero(a.rows());
    CHECK(solver.solve(in<double>(a * (small.array() + 1).matrix()), out(x)));
    CHECK(relative_error<double>(x.array() - 1, small) < 1e-5);

    const Dense<double> guess = random_vector<double>(a.rows(), 2);
    x = guess;
    CHECK(solver.solve(in<double>(a * (guess + small)), out(x)));
    CHECK(relative_error<double>(x - guess, small) < 1e-5);
}

TEST_CASE("Only the columns in doubt are refined, and an observer sees x itself", "[error][quick]") {
    const Sparse<double> a = layered_matrix(10, 21, 1e9);
    const Eigen::Index n = a.rows();
    const Dense<double> exact = steps_between_layers(10, 21);
    Dense<double> b = Dense<double>::Zero(2 * n);
    b.tail(n) = a * exact;
    Dense<double> x = Dense<double>::Zero(2 * n);
    Dense<double> seen(n);
    Solver<double> solver(upload(a));
    solver.set_observer([&](int, int, std::span<const double> iterate) {
        context().copy(seen.data(), iterate.data(), iterate.size_bytes());
    });
    const std::vector<Result> results = solver.solve(in(b), out(x), 2);
    CHECK((results[0] && results[0].iterations == 0 && x.head(n).isZero(0)));
    CHECK(results[1]);
    CHECK(relative_error<double>(x.tail(n), exact) < 1e-5);
    CHECK(relative_error(seen, exact) < 1e-5);
}

TEST_CASE("The guard costs a healthy solve nothing, and loosens with the tolerance", "[error][quick]") {
    const auto extra_iterations = [](const Sparse<double>& a, const Dense<double>& b, const std::string& settings) {
        return solve(a, b, settings).result.iterations - solve(a, b, settings + " solver.stop=plain").result.iterations;
    };
    const Sparse<double> a = grid_matrix<double>(24, 23, 22, 5);
    CHECK(extra_iterations(a, Dense<double>::Ones(a.rows()), "preconditioner.type=amg") == 0);
    CHECK(extra_iterations(a, random_vector<double>(a.rows()), "preconditioner.type=jacobi solver.rtol=1e-3") == 0);
    // What varies in a constant x is only its error, and is not pursued to rounding.
    CHECK(solve<double>(a, a * Dense<double>::Ones(a.rows())).result.relative_residual > 1e-13);
}

TEST_CASE("A system with no solution is not solved by the rounding of a huge x", "[error][quick]") {
    const Sparse<double> a = from_entries<double>(2, 2, {{0, 0, 9}, {0, 1, 6}, {1, 0, 6}, {1, 1, 4}});
    for (const MethodChoice& method : methods) {
        INFO(method.name);
        CHECK_FALSE(solve<double>(a, Dense<double>::Ones(2), "solver.method=" + method.name).result);
    }
    CHECK_FALSE(solve<double>(a, Dense<double>::Ones(2)).result);
}

TEST_CASE("A right x is solved where rounding keeps its residual up, unless a tolerance is named", "[error][quick]") {
    Sparse<double> a = 2e11 * grid_matrix<double>(12, 12, 1, 2);
    Dense<double> b = Dense<double>::Zero(a.rows());
    for (int i = 0; i < 12; ++i) {
        a.row(i) *= 0;
        a.coeffRef(i, i) = 1;
        b[i] = 1e-3 * (i + 1);
    }
    const Solution<double> found = solve(a, b);
    CHECK(found.result);
    CHECK(found.result.relative_residual > 1e-8);
    const Dense<double> unit = a.diagonal().cwiseInverse();
    CHECK(relative_error(found.x, solve_directly<double>(unit.asDiagonal() * a, unit.cwiseProduct(b))) < 1e-5);
    CHECK_CONTAINS(found.notes, "rounding keeps the relative residual at");

    Dense<double> x = Dense<double>::Zero(a.rows());
    CHECK(Solver<double>(upload(a), found.config).solve(in(b), out(x)));
    CHECK(solve(a, b, "solver.rtol=1e-8").result.status == Status::rounding_limit);
}

TEST_CASE("A floating matrix still floats once it is rounded", "[error][quick]") {
    const auto to_single = [](double value) { return double(float(value)); };
    const auto to_six_digits = [](double value) { return std::stod(fmt::format("{:.6g}", value)); };
    // Even coefficients round alike in every row, and so do not cancel.
    const Sparse<double> meant = without_boundary(grid_matrix<double>(20, 19, 1, GENERATE(0.0, 3.0))) / 3;
    Dense<double> exact = random_vector<double>(meant.rows());
    exact.array() -= exact.mean();
    for (const Sparse<double>& a :
         {Sparse<double>(meant.unaryExpr(to_single)), Sparse<double>(meant.unaryExpr(to_six_digits))}) {
        const Dense<double> b = (meant * exact).array() + 0.01;
        const Solution<double> projected = solve(a, b, "solver.project_rhs=true");
        CHECK(projected.result);
        CHECK(relative_error(projected.x, exact) < 1e-4);
        CHECK(solve(a, b).result.status == Status::inconsistent);
        CHECK(solve<double>(a, a * Dense<double>::Ones(a.rows())).result);
    }
    CHECK_CONTAINS(solve(grid_matrix<double>(20, 19, 1), exact, "solver.project_rhs=true").notes, "takes nothing out");
}

TEST_CASE("A weak reaction is not singular", "[error][quick]") {
    const double reaction = GENERATE(1e-5, 0x1p-30, 0x1p-43);
    Sparse<double> a = without_boundary(grid_matrix<double>(12, 11, 1));
    a.diagonal().array() += reaction;
    const Dense<double> ones = Dense<double>::Ones(a.rows());
    const Solution<double> found = solve<double>(a, reaction * ones, "solver.project_rhs=true");
    CHECK(found.result);
    CHECK(relative_error(found.x, ones) < 1e-5);
}

TEST_CASE("Units of 1e-160 do not overflow the sweeps", "[error][quick]") {
    const Sparse<double> a = 1e-160 * made_dominant(random_matrix<double>(30, 30, [](int) { return 25; }), false);
    const Dense<double> exact = random_vector<double>(a.rows());
    for (const std::string type : {"ilu0", "ilut", "lu"})
        CHECK(relative_error(solve<double>(a, a * exact, "preconditioner.type=" + type).x, exact) < 1e-5);
}

TEST_CASE("Where there is no solution, x is that of least squares", "[error][quick]") {
    const Sparse<double> a = without_boundary(grid_matrix<double>(12, 11, 1, 2));
    Dense<double> exact = random_vector<double>(a.rows());
    exact.array() -= exact.mean();
    const Dense<double> b = (a * exact).array() + 1;
    const Solution<double> found = solve(a, b);
    CHECK(found.result.status == Status::inconsistent);
    CHECK(relative_error(found.x, exact) < 1e-5);
    CHECK(std::abs(found.result.relative_residual - relative_error<double>(a * found.x, b)) < 1e-12);
}

TEST_CASE("An iteration limit keeps its name, and its message quotes the x that comes back", "[error][quick]") {
    const Sparse<double> a = grid_matrix<double>(1000, 1, 1, 0, 1e-9);
    const Dense<double> b = Dense<double>::Ones(a.rows());
    const Solution<double> found = solve(a, b, "solver.method=cg preconditioner.type=none solver.max_iterations=3");
    CHECK(found.result.status == Status::iteration_limit);
    CHECK_CONTAINS(found.result.message, fmt::format("residual of {:.1e}", relative_error<double>(a * found.x, b)));
}

TEST_CASE("A named GMRES keeps its restart under multigrid", "[error][quick]") {
    const Sparse<double> a = grid_matrix<double>(30, 30, 1, 0, 1);
    const Solution<double> found = solve(a, random_vector<double>(900), "solver.method=gmres preconditioner.type=amg");
    CHECK(found.result);
    CHECK(found.config.get("solver.restart") == "30");
}

}  // namespace krylite::test
