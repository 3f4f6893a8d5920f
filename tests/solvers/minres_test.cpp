#include <Eigen/QR>

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// Hermitian and indefinite, with a positive diagonal that varies.
template <class T>
Sparse<T> indefinite_matrix(int n) {
    Sparse<T> a = made_dominant(random_matrix<T>(n, n, [](int) { return 4; }), true);
    for (int i = 0; i < n; ++i) a.coeffRef(i, i) = 0.5 + i % 3;
    return a;
}

}  // namespace

TEMPLATE_TEST_CASE("MINRES finds the least residual in M's norm, and records the plain one", "[minres][quick]", double,
                   ComplexDouble) {
    using T = TestType;
    using Full = Eigen::MatrixX<T>;
    constexpr int n = 83, steps = 7;
    // Blocks of one row are Jacobi again, by the path for a general M.
    const std::string preconditioner = GENERATE("jacobi", "block_jacobi preconditioner.block_size=1");
    const Sparse<T> a = indefinite_matrix<T>(n);
    const Dense<T> b = random_vector<T>(n);
    const Dense<T> root = Dense<T>(a.diagonal()).cwiseInverse().cwiseSqrt();
    const Result result = solve(a, b, "solver.method=minres preconditioner.type=" + preconditioner).result;
    CHECK(result.status == Status::converged);
    REQUIRE(result.iterations > steps);

    const Dense<T> load = root.cwiseProduct(b);
    Full images(n, 0);
    Dense<T> image = load;
    for (int k = 1; k <= steps; ++k) {
        image = root.cwiseProduct(a * root.cwiseProduct(image)).normalized().eval();
        images.conservativeResize(n, k);
        images.col(k - 1) = image;
        const Dense<T> least = load - images * images.householderQr().solve(load);
        CHECK(std::abs(result.history[k] - least.cwiseQuotient(root).norm() / b.norm()) < 1e-10);
    }
}

TEMPLATE_TEST_CASE("MINRES solves indefinite systems in any units", "[minres][quick]", double, ComplexDouble) {
    using T = TestType;
    const double units = GENERATE(1.0, -1.0, 1e-200, 1e200);
    const Sparse<T> a = indefinite_matrix<T>(61);
    const Dense<T> b = random_vector<T>(a.rows());
    for (const std::string preconditioner : {"none", "jacobi", "chebyshev"}) {
        INFO(preconditioner << ", " << units);
        const Solution<T> found =
            solve<T>(a * T(units), b, "solver.method=minres solver.rtol=1e-10 preconditioner.type=" + preconditioner);
        CHECK(found.result.status == Status::converged);
        CHECK(relative_error<T>(found.x * units, solve_directly(a, b)) < 1e-6);
    }
}

TEST_CASE("MINRES succeeds when its Krylov space closes", "[minres][quick]") {
    const Sparse<double> a = from_entries<double>(2, 2, {{0, 1, 1}, {1, 0, 1}});
    const Solution<double> found = solve<double>(a, Dense<double>::Unit(2, 0), "solver.method=minres");
    CHECK(found.result.status == Status::converged);
    CHECK(found.result.iterations == 2);
    CHECK(relative_error<double>(found.x, Dense<double>::Unit(2, 1)) < 1e-15);
}

TEST_CASE("MINRES names an indefinite preconditioner, and leaves x finite", "[minres][quick]") {
    const Sparse<double> a = indefinite_matrix<double>(96);
    const std::string settings = "solver.method=minres preconditioner.type=block_jacobi preconditioner.block_size=32";
    const Solution<double> found = solve(a, random_vector<double>(a.rows()), settings);
    CHECK(found.result.status == Status::not_definite);
    CHECK(found.x.allFinite());
}

TEST_CASE("MINRES ends at the least residual of a system with no solution", "[minres][quick]") {
    const Sparse<double> a = from_entries<double>(2, 2, {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}});
    const Solution<double> found = solve<double>(a, Dense<double>::Unit(2, 0), "solver.method=minres");
    CHECK(found.result.status != Status::converged);
    CHECK(std::abs(found.result.relative_residual - std::sqrt(0.5)) < 1e-12);
    CHECK(found.x.allFinite());
}

}  // namespace krylite::test
