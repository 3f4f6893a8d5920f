// One solver, many solves: several right-hand sides, and new values on the same pattern.
#include <limits>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

TEMPLATE_TEST_CASE("Right-hand sides solved together come out as they do alone", "[reuse][quick]", double,
                   ComplexDouble) {
    using T = TestType;
    constexpr int count = 10;
    const Sparse<T> a = grid_matrix<T>(9, 7, 5, 4);
    const auto n = a.rows();
    // They need different numbers of iterations, and the first is the first to stop.
    Dense<T> b = random_vector<T>(n * count);
    b.head(n).setZero();
    b.segment(n, n) *= 1e-100;
    b.segment(2 * n, n) = a * Dense<T>::Unit(n, 5);
    for (const MethodChoice& method : methods) {
        for (const std::string more :
             {"jacobi", "ilu0 preconditioner.ordering=multicolor", "chebyshev precision=mixed"}) {
            INFO(method.name << ", " << more);
            Solver<T> solver(
                upload(a), options("solver.restart=11 solver.method=" + method.name + " preconditioner.type=" + more));
            Dense<T> x = Dense<T>::Zero(n * count);
            const std::vector<Result> results = solver.solve(in(b), out(x), count);
            REQUIRE(results.size() == count);
            for (int c = 0; c < count; ++c) {
                CHECK(results[c].status == Status::converged);
                CHECK(relative_error<T>(a * x.segment(c * n, n), b.segment(c * n, n)) <= 1.001e-8);
            }
            Dense<T> alone = Dense<T>::Zero(n);
            CHECK(std::abs(solver.solve(in<T>(b.segment(3 * n, n)), out(alone)).iterations - results[3].iterations) <=
                  3);
        }
    }
}

TEST_CASE("New values give what a fresh solver gives", "[reuse][quick]") {
    // The second still fits a table, the third is no longer repetitive, and the fourth no longer symmetric.
    const Sparse<double> matrices[] = {grid_matrix<double>(11, 9, 6), 3 * grid_matrix<double>(11, 9, 6),
                                       grid_matrix<double>(11, 9, 6, 5), grid_matrix<double>(11, 9, 6, 5, 2)};
    const Dense<double> b = random_vector<double>(matrices[0].rows());
    std::vector<std::string> all{"storage.renumber=rcm", "precision=mixed",
                                 "solver.method=bicgstab storage.format=dia"};
    for (const Storage& storage : storages) all.push_back(storage.settings);
    for (const std::string& type : preconditioners) {
        if (type != "ic0") all.push_back("preconditioner.type=" + type);
    }
    for (const std::string& settings : all) {
        INFO(settings);
        Solver<double> solver(upload(matrices[0]), options(settings));
        for (const Sparse<double>& a : matrices) {
            solver.update_values(to_csr(a).value);
            Dense<double> x = Dense<double>::Zero(b.size());
            const Result updated = solver.solve(in(b), out(x));
            CHECK(updated.status == Status::converged);
            CHECK(relative_error<double>(a * x, b) <= 1.001e-8);
            const int leeway = settings.ends_with("amg") ? 5 : 2;  // it keeps the first matrix's aggregates
            CHECK(std::abs(updated.iterations - solve(a, b, settings).result.iterations) <= leeway);
        }
    }
}

TEST_CASE("A solver outlives values that are refused or that defeat it", "[reuse][quick]") {
    const Sparse<double> a = grid_matrix<double>(5, 5, 1, 1, 1);
    const Dense<double> b = random_vector<double>(a.rows());
    Dense<double> x = Dense<double>::Zero(b.size());
    Solver<double> solver(upload(a), options("preconditioner.type=ilu0"));
    std::vector<double> values = to_csr(a).value;
    CHECK_CONTAINS(refusal([&] { solver.update_values(std::span(values).first(3)); }), "sizes differ");
    values[0] = std::numeric_limits<double>::quiet_NaN();
    CHECK_CONTAINS(refusal([&] { solver.update_values(values); }), "A(1,1) is not finite");
    CHECK(solver.solve(in(b), out(x)));
    values[0] = 0;
    solver.update_values(values);
    CHECK(solver.solve(in(b), out(x)).status == Status::zero_pivot);
    solver.update_values(to_csr(a).value);
    CHECK(solver.solve(in(b), out(x)));
}

TEST_CASE("A solve allocates nothing", "[reuse]") {
    const Sparse<double> a = grid_matrix<double>(11, 9, 6, 5);
    const Vector<double> b(context(), in(random_vector<double>(a.rows())));
    for (const MethodChoice& method : methods) {
        for (const std::string& type : preconditioners) {
            for (const std::string precision : {"double", "mixed"}) {
                INFO(method.name << ", " << type << ", " << precision);
                Solver<double> solver(upload(a), options("solver.method=" + method.name + " precision=" + precision +
                                                         " preconditioner.type=" + type));
                Vector<double> x(context(), std::vector<double>(a.rows()));
                const std::size_t before = context().allocation_count();
                CHECK(solver.solve(b, x));
                CHECK(context().allocation_count() == before);
            }
        }
    }
}

}  // namespace krylite::test
