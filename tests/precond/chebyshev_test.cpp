#include "tests/support/matrices.hpp"

namespace krylite::test {

TEMPLATE_TEST_CASE("Chebyshev applies the polynomial of its closed form", "[chebyshev][quick]", double, ComplexDouble) {
    using T = TestType;
    // A ring whose scaled rows all sum to 1.9 in magnitude, which is thus the top of the interval.
    constexpr int n = 37;
    const Dense<T> phase = random_vector<T>(n, 2).cwiseSign();
    Entries<T> entries;
    for (int i = 0; i < n; ++i) {
        const double size = 1 + i % 5;
        entries.emplace_back(i, i, size);
        entries.emplace_back(i, (i + 1) % n, 0.5 * size * phase[i]);
        entries.emplace_back(i, (i + n - 1) % n, -0.4 * size);
    }
    const Sparse<T> a = from_entries(n, n, entries);
    const Dense<T> b = random_vector<T>(n);
    const int degree = GENERATE(1, 2, 3, 8);
    const double top = 1.9, bottom = top / (2 * (degree + 1) * (degree + 1));

    // A M b = b - T(S) b / T(s), where T has one degree more and S is A / diagonal, mapped from the interval to [-1,
    // 1].
    const auto mapped = [&](const Dense<T>& v) -> Dense<T> {
        return ((top + bottom) * v - 2 * (a * v.cwiseQuotient(Dense<T>(a.diagonal())))) / (top - bottom);
    };
    Dense<T> older = b, newer = mapped(b);
    for (int k = 0; k < degree; ++k) older = std::exchange(newer, Dense<T>(2 * mapped(newer) - older));
    const Dense<T> image = b - newer / std::cosh((degree + 1) * std::acosh((top + bottom) / (top - bottom)));

    // After one step of GMRES, x is a multiple of the preconditioned b.
    const std::string settings = "solver.method=gmres solver.max_iterations=1 preconditioner.type=chebyshev";
    const Dense<T> found = a * solve(a, b, settings + " preconditioner.degree=" + std::to_string(degree)).x;
    CHECK(relative_error<T>(found * (image.dot(image) / image.dot(found)), image) < 1e-11);
}

TEST_CASE("Chebyshev stays definite far from diagonal dominance", "[chebyshev][quick]") {
    const unsigned seed = GENERATE(1U, 2U, 3U);
    const Sparse<double> root = random_matrix<double>(90, 70, [](int i) { return 5 + i % 30; }, seed);
    const Sparse<double> a = root.transpose() * root;
    const Dense<double> b = random_vector<double>(a.rows(), seed);
    for (const std::string degree : {"1", "2", "5", "64"}) {
        const Solution<double> found =
            solve(a, b, "solver.method=cg preconditioner.type=chebyshev preconditioner.degree=" + degree);
        CHECK(found.result.status == Status::converged);
        CHECK(relative_error(found.x, solve_directly(a, b)) < 1e-5);
    }
}

TEST_CASE("Chebyshev of degree 3 takes under a third of Jacobi's iterations", "[chebyshev][quick]") {
    const Sparse<double> a = GENERATE(1.0, -1.0) * grid_matrix<double>(43, 41, 9, 3);
    const Dense<double> b = random_vector<double>(a.rows());
    const Result result = solve(a, b, "solver.method=cg preconditioner.type=chebyshev").result;
    CHECK(result.status == Status::converged);
    CHECK(3 * result.iterations < solve(a, b, "solver.method=cg preconditioner.type=jacobi").result.iterations);
}

TEST_CASE("Chebyshev serves MINRES on a diagonal with both signs and zeros, and says so", "[chebyshev][quick]") {
    Sparse<double> a = grid_matrix<double>(7, 6, 1, 3);
    for (int i = 0; i < a.rows(); ++i) a.coeffRef(i, i) *= i % 3 - 1;
    const Solution<double> found =
        solve(a, random_vector<double>(a.rows()), "solver.method=minres preconditioner.type=chebyshev");
    CHECK(found.result.status == Status::converged);
    CHECK_CONTAINS(found.notes, "both signs");
    CHECK_CONTAINS(found.notes, "14 zero diagonal entries");
}

}  // namespace krylite::test
