// What a simulation code hands the library: its own arrays, operators and threads.
#include <algorithm>
#include <thread>

#include "apps/run/run.hpp"
#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::test {

namespace {

template <class I>
struct Arrays {
    std::vector<I> row, column;
    std::vector<double> value;
};

/// If `is_messy`, each entry comes in two parts, and in any order that the layout allows.
template <class I>
Arrays<I> arrays_of(const Sparse<double>& a, Layout layout, int base, bool is_messy) {
    Entries<double> entries;
    for (int i = 0; i < a.rows(); ++i) {
        for (Sparse<double>::InnerIterator it(a, i); it; ++it)
            entries.insert(entries.end(), is_messy ? 2 : 1, {i, int(it.col()), it.value() / (is_messy ? 2 : 1)});
    }
    if (is_messy) std::ranges::shuffle(entries, std::mt19937(1));
    const auto line_of = [&](const auto& entry) { return layout == Layout::csr ? entry.row() : entry.col(); };
    if (layout != Layout::triplets) std::ranges::stable_sort(entries, {}, line_of);
    Arrays<I> arrays;
    for (const auto& entry : entries) {
        arrays.row.push_back(entry.row() + base);
        arrays.column.push_back(entry.col() + base);
        arrays.value.push_back(entry.value());
    }
    if (layout == Layout::triplets) return arrays;
    std::vector<I>& starts = layout == Layout::csr ? arrays.row : arrays.column;
    starts.clear();
    for (int line = 0; line <= (layout == Layout::csr ? a.rows() : a.cols()); ++line)
        starts.push_back(I(std::ranges::lower_bound(entries, line, {}, line_of) - entries.begin() + base));
    return arrays;
}

LinearOperator<double> by_eigen(const Sparse<double>& a, bool is_definite) {
    const auto apply = [a](const double* x, double* y) {
        Eigen::Map<Dense<double>>(y, a.rows()) = a * Eigen::Map<const Dense<double>>(x, a.rows());
    };
    return {.rows = Index(a.rows()), .apply = apply, .on_host = true, .is_definite = is_definite};
}

Sparse<double> inverse_diagonal_of(const Sparse<double>& a) {
    return Sparse<double>(a.diagonal().cwiseInverse().asDiagonal());
}

}  // namespace

TEMPLATE_TEST_CASE("Every layout gives the same matrix, from host or device memory", "[api]", std::int32_t,
                   std::int64_t) {
    const Sparse<double> a = random_matrix<double>(41, 29, [](int i) { return i % 6; });
    const Layout layout = GENERATE(Layout::csr, Layout::csc, Layout::triplets);
    const int base = GENERATE(0, 1);
    Arrays<TestType> given = arrays_of<TestType>(a, layout, base, GENERATE(false, true));
    const Vector<TestType> row(context(), given.row);
    const Indices rows = base == 0 ? Indices(given.row) : Indices(row.data(), row.size(), sizeof(TestType));
    const Matrix<double> matrix(context(), {layout, 41, 29, rows, given.column, given.value, base});
    const Csr<double> found = matrix.to_host(), expected = to_csr(a);
    CHECK(found.row_start == expected.row_start);
    CHECK(found.column == expected.column);
    CHECK(found.value == expected.value);

    for (double& value : given.value) value *= -2;
    CHECK(matrix.with_values(Vector<double>(context(), given.value)).to_host().value == to_csr<double>(-2 * a).value);
}

TEST_CASE("Bad arrays of any layout are refused by name", "[api]") {
    const std::vector<double> value{1, 2};
    const auto refused = [&](Layout layout, const std::vector<std::int64_t>& row,
                             const std::vector<std::int64_t>& column, int base) {
        return refusal([&] { Matrix<double>(context(), {layout, 2, 2, row, column, value, base}); });
    };
    CHECK_CONTAINS(refused(Layout::csr, {0, 1, 2}, {0, 1}, 1), "out of the range 1 to");
    CHECK_CONTAINS(refused(Layout::csr, {0, 2, 1}, {0, 1}, 0), "row[2] = 1, but");
    CHECK_CONTAINS(refused(Layout::csc, {0, 1}, {0, 2}, 0), "column needs 3 numbers");
    CHECK_CONTAINS(refused(Layout::triplets, {0, 1}, {0, (std::int64_t{1} << 32) + 1}, 0), "4294967297");
    CHECK_CONTAINS(refused(Layout::triplets, {0, 1}, {0, 1}, 2), "base");
}

TEST_CASE("A matrix-free solve takes the steps that the matrix would", "[api]") {
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    const Dense<double> b = random_vector<double>(a.rows());
    for (const MethodChoice& method : methods) {
        const std::string settings = "solver.stop=plain solver.method=" + method.name;
        INFO(settings);
        Solver<double> solver(context(), by_eigen(a, true), options(settings),
                              {.preconditioner = by_eigen(inverse_diagonal_of(a), true)});
        Dense<double> x = Dense<double>::Zero(a.rows());
        const Result result = solver.solve(in(b), out(x));
        CHECK(relative_error<double>(a * x, b) <= 1e-8);
        CHECK(std::abs(result.iterations - solve(a, b, settings + " preconditioner.type=jacobi").result.iterations) <=
              2);
    }
    CHECK_CONTAINS(refusal([&] { Solver<double>(context(), by_eigen(a, true), options("preconditioner.type=ilu0")); }),
                   "needs a matrix");
}

TEST_CASE("An operator can work in the device's memory, and can throw", "[api]") {
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5, 1);
    const auto rows = std::size_t(a.rows());
    Product<double> product(Matrix<double>(Context(device(), context().stream()), to_csr(a).view()));
    int calls = 0;
    const auto apply = [&](const double* x, double* y) {
        if (++calls == 5) throw std::domain_error("mine");
        product.apply({x, rows}, {y, rows});
    };
    Solver<double> solver(context(), {.rows = Index(rows), .apply = apply});
    const Dense<double> b = random_vector<double>(a.rows());
    Dense<double> x = Dense<double>::Zero(a.rows());
    CHECK_THROWS_AS(solver.solve(in(b), out(x)), std::domain_error);
    CHECK(solver.solve(in(b), out(x)));
    CHECK(relative_error<double>(a * x, b) <= 1e-8);
}

TEST_CASE("A configuration chooses what was registered", "[api]") {
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    const Dense<double> b = random_vector<double>(a.rows());
    std::vector<double> corners;
    Registry<double> registry;
    registry.operators["Grid"] = by_eigen(a, true);
    registry.preconditioners["Mine"] = [&](const Matrix<double>& matrix) {
        corners.push_back(matrix.to_host().value.front());
        return by_eigen(inverse_diagonal_of(a), true);
    };
    Solver<double> solver(upload(a), options("preconditioner.type=user:Mine"), {.registry = &registry});
    solver.update_values(to_csr<double>(2 * a).value);
    CHECK(corners == std::vector<double>{a.coeff(0, 0), 2 * a.coeff(0, 0)});
    Dense<double> x = Dense<double>::Zero(a.rows());
    CHECK(solver.solve(in(b), out(x)));
    CHECK(solver.config().get("preconditioner.type") == "user:Mine");
    CHECK(solver.config().get("solver.method") == "cg");

    CHECK(
        Solver<double>(context(), options("problem.operator=user:Grid"), {.registry = &registry}).solve(in(b), out(x)));
    CHECK(relative_error<double>(a * x, b) <= 1e-8);
    CHECK_CONTAINS(
        refusal([&] { Solver<double>(upload(a), options("preconditioner.type=user:mine"), {.registry = &registry}); }),
        "user:Mine");
}

TEST_CASE("An observer sees the iterates, and changes none", "[api]") {
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    const Dense<double> b = random_vector<double>(a.rows());
    for (const MethodChoice& method : methods) {
        const std::string settings = "preconditioner.type=ssor solver.restart=7 solver.method=" + method.name;
        INFO(settings);
        Solver<double> solver(upload(a), options(settings));
        std::vector<double> residuals{1};
        solver.set_observer([&](int, int, std::span<const double> iterate) {
            Dense<double> x(a.rows());
            context().copy(x.data(), iterate.data(), iterate.size_bytes());
            residuals.push_back(relative_error<double>(a * x, b));
        });
        Dense<double> x = Dense<double>::Zero(a.rows());
        const Result result = solver.solve(in(b), out(x));
        CHECK(x == solve(a, b, settings).x);
        REQUIRE(residuals.size() == result.history.size());
        for (std::size_t k = 0; k < residuals.size(); ++k) CHECK(std::abs(residuals[k] / result.history[k] - 1) < 1e-4);
    }
}

TEST_CASE("A failing system is saved so that it fails again in the same way", "[api]") {
    const Scratch scratch;
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    Options settings = options("solver.max_iterations=7 device=" + device());
    Solver<double> solver(upload(a), settings.set("solver.dump_to", scratch.path("failures")));
    Dense<double> x = random_vector<double>(a.rows(), 2);
    const Result result = solver.solve(in(random_vector<double>(a.rows())), out(x));
    CHECK_CONTAINS(result.message, "system-1/solve.yaml");
    const app::Run again = app::run(Options::from_file(scratch.path("failures/system-1/solve.yaml")), {});
    CHECK(again.report.results.at(0).history == result.history);
}

TEST_CASE("Solvers on eight threads give what one gives", "[api][threads]") {
    const Sparse<double> a = grid_matrix<double>(30, 30, 1, 5);
    const Csr<double> arrays = to_csr(a);
    const Dense<double> b = random_vector<double>(a.rows());
    const auto run = [&](int k) {
        Dense<double> x = Dense<double>::Zero(a.rows());
        Solver<double> solver(arrays.view(),
                              options("device=" + device() + " preconditioner.type=" + (k % 2 == 0 ? "amg" : "ilu0")));
        solver.update_values(arrays.value);
        return solver.solve(in(b), out(x)) ? x : Dense<double>(b);
    };
    std::vector<Dense<double>> found(8);
    {
        std::vector<std::jthread> threads;
        threads.reserve(8);
        for (int k = 0; k < 8; ++k) threads.emplace_back([&, k] { found[k] = run(k); });
    }
    for (int k = 0; k < 8; ++k) {
        CHECK(found[k] == run(k));
        CHECK(relative_error<double>(a * found[k], b) <= 1e-8);
    }
}

}  // namespace krylite::test
