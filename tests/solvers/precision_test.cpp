#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

TEST_CASE("Mixed precision reaches a double-precision residual in about as many iterations", "[precision][quick]") {
    const Sparse<double> a = grid_matrix<double>(30, 30, 9, 20);
    const double units = GENERATE(1.0, 1e-60, 1e60);
    const Dense<double> b = Dense<double>::Ones(a.rows()) / units;
    const Solution<double> exact = solve<double>(units * a, b, "solver.rtol=1e-11");
    const Solution<double> mixed = solve<double>(units * a, b, "solver.rtol=1e-11 precision=mixed");
    CHECK(mixed.result.status == Status::converged);
    CHECK(relative_error<double>(units * (a * mixed.x), b) < 1.1e-11);
    CHECK(mixed.result.iterations < 1.3 * exact.result.iterations);
    CHECK(mixed.notes.find("went on in double") == std::string::npos);
}

TEST_CASE("Mixed precision goes on in double where single cannot", "[precision][quick]") {
    SECTION("the matrix rounds to a singular one") {
        constexpr int n = 60;
        Entries<double> entries;
        for (int i = 0; i < n; ++i) {
            entries.emplace_back(i, i, (i == 0 || i == n - 1 ? 1 : 2) + 1e-9);
            if (i > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
        }
        const Sparse<double> a = from_entries(n, n, entries);
        const Dense<double> b = random_vector<double>(n).array() + 0.1;
        for (const MethodChoice& method : methods) {
            INFO(method.name);
            const std::string settings = "solver.rtol=1e-6 solver.restart=60 solver.method=" + method.name;
            const Solution<double> mixed = solve(a, b, settings + " precision=mixed");
            CHECK(mixed.result.status == Status::converged);
            CHECK(relative_error<double>(a * mixed.x, b) < 1.1e-6);
            CHECK_CONTAINS(mixed.notes, "went on in double");
            const Solution<double> single = solve(a, b, settings + " precision=single");
            CHECK(single.result.status != Status::converged);
            CHECK_CONTAINS(single.result.message, "precision=mixed");
            CHECK(single.x.allFinite());
        }
    }
    SECTION("an entry would overflow") {
        Sparse<double> a = grid_matrix<double>(9, 9, 1, 2);
        a.coeffRef(0, 0) = 1e50;
        const Dense<double> b = random_vector<double>(a.rows());
        const Solution<double> mixed = solve(a, b, "precision=mixed");
        CHECK(mixed.result.status == Status::converged);
        CHECK(relative_error(mixed.x, solve_directly(a, b)) < 1e-6);
        CHECK(solve(a, b, "precision=single").result.status == Status::rounding_limit);
    }
}

}  // namespace krylite::test
