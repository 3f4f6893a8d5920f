// Triangles that the CPU treats in ways of their own: large ones, which it shares and rounds, and small ragged ones.
#include <omp.h>

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// `a` with `count` more pairs of entries, each `apart` rows long.
template <class T>
Sparse<T> with_links(const Sparse<T>& a, int apart, int count) {
    Entries<T> entries;
    for (int k = 0; k < count; ++k) {
        const auto i = int(k * (a.rows() - apart) / count);
        entries.insert(entries.end(), {{i, i, 1}, {i + apart, i + apart, 1}, {i, i + apart, -1}, {i + apart, i, -1}});
    }
    return a + from_entries(int(a.rows()), int(a.rows()), entries);
}

/// Planes, lines, links that skip a plane or go beyond 16 bits, and rows that leave nowhere to cut.
template <class T>
Sparse<T> large_matrix(int kind) {
    switch (kind) {
        case 0:
            return grid_matrix<T>(33, 31, 35, 3, 0.5);
        case 1:
            return grid_matrix<T>(700, 70, 1, 3);
        case 2:
            return with_links(with_links(grid_matrix<T>(30, 30, 80, 3), 2000, 9000), 70'000, 40);
        default:
            return made_dominant(random_matrix<T>(30'000, 30'000, [](int i) { return i == 20'000 ? 900 : i % 15; }),
                                 false);
    }
}

struct Threads {
    int before = omp_get_max_threads();

    explicit Threads(int count) { omp_set_num_threads(count); }
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;
    ~Threads() { omp_set_num_threads(before); }
};

}  // namespace

TEMPLATE_TEST_CASE("Large triangular solves agree with Eigen's on any number of threads", "[sweeps]", double,
                   ComplexDouble) {
    using T = TestType;
    const Sparse<T> a = large_matrix<T>(GENERATE(0, 1, 2, 3));
    const Dense<T> b = random_vector<T>(a.rows());
    for (const Triangular part : {Triangular::lower, Triangular::upper}) {
        const Dense<T> exact = part == Triangular::lower ? Dense<T>(a.template triangularView<Eigen::Lower>().solve(b))
                                                         : Dense<T>(a.template triangularView<Eigen::Upper>().solve(b));
        TriangularSolver<T> solver(upload(a), part);
        for (const int count : {1, 2, 5}) {
            const Threads threads(count);
            Dense<T> x = Dense<T>::Constant(a.rows(), std::numeric_limits<double>::quiet_NaN());
            solver.solve(in(b), out(x));
            CHECK(relative_error(x, exact) < 1e-12);
        }
    }
}

TEST_CASE("Large ILU(0) has the same bits on any number of threads, and rounding costs it no step", "[sweeps]") {
    const Sparse<double> a = large_matrix<double>(GENERATE(0, 1, 2, 3));
    const Dense<double> b = random_vector<double>(a.rows());
    const auto solve_on = [&](int count, const std::string& more) {
        const Threads threads(count);
        return solve(a, b, "solver.method=gmres solver.rtol=1e-3 preconditioner.type=ilu0 " + more);
    };
    const Solution<double> first = solve_on(1, "");
    CHECK(relative_error<double>(a * first.x, b) < 1.001e-3);
    for (const int count : {2, 3}) CHECK((solve_on(count, "").x.array() == first.x.array()).all());
    CHECK(solve_on(2, "preconditioner.precision=double").result.iterations == first.result.iterations);
}

TEMPLATE_TEST_CASE("Small triangles with ragged short rows agree with Eigen's", "[sweeps][quick]", double,
                   ComplexDouble) {
    using T = TestType;
    const int rows = GENERATE(1, 2, 63, 3000, 65'535, 65'537);
    const int longest = rows > 3000 ? 2 : 7;
    const Sparse<T> a = made_dominant(random_matrix<T>(rows, rows, [&](int i) { return i % (longest + 1); }), false);
    const Dense<T> exact = random_vector<T>(rows);
    const Sparse<T> lower = a.template triangularView<Eigen::UnitLower>(),
                    upper = a.template triangularView<Eigen::Upper>();
    for (const auto& [part, triangle] : {std::pair(Triangular::unit_lower, lower), {Triangular::upper, upper}}) {
        Dense<T> x = Dense<T>::Constant(rows, std::numeric_limits<double>::quiet_NaN());
        TriangularSolver<T>(upload(a), part).solve(in(Dense<T>(triangle * exact)), out(x));
        CHECK(relative_error(x, exact) < 1e-12);
    }
}

TEST_CASE("A dense row is eliminated exactly", "[sweeps][quick]") {
    constexpr int n = 400;
    Entries<double> entries;
    for (int i = 0; i < n; ++i) {
        entries.emplace_back(i, i, i == 0 ? 3 * n : 5);
        if (i > 0) entries.insert(entries.end(), {{0, i, 1.0 + i % 3}, {i, 0, 7.0 - i % 5}});
        if (i > 1) entries.insert(entries.end(), {{i - 1, i, -1}, {i, i - 1, -2}});
    }
    const Sparse<double> a = from_entries(n, n, entries);
    Eigen::MatrixXd lu = a;
    for (int k = 0; k < n; ++k) {
        for (int i = k + 1; i < n; ++i) {
            lu(i, k) /= lu(k, k);
            for (Sparse<double>::InnerIterator it(a, i); it; ++it)
                lu(i, it.col()) -= it.col() > k ? lu(i, k) * lu(k, it.col()) : 0;
        }
    }
    // One step of GMRES leaves a multiple of M^-1 b.
    const Dense<double> b = random_vector<double>(n);
    const Dense<double> exact = lu.triangularView<Eigen::Upper>().solve(lu.triangularView<Eigen::UnitLower>().solve(b));
    const Dense<double> x = solve(a, b, "solver.method=gmres solver.max_iterations=1 preconditioner.type=ilu0").x;
    CHECK(relative_error<double>(x.normalized(), exact.normalized()) < 1e-12);
}

TEST_CASE("Factors that rounding would spoil stay exact", "[sweeps]") {
    const Sparse<double> a = grid_matrix<double>(70'000, 1, 1, 3);
    Sparse<double> chain = a;
    chain.diagonal() -= a * Dense<double>::Ones(a.rows());
    chain.coeffRef(0, 0) += 1;
    const Dense<double> b = chain * random_vector<double>(a.rows());
    const Solution<double> found = solve(chain, b, "solver.method=cg solver.rtol=1e-10 preconditioner.type=ic0");
    CHECK(found.result);
    CHECK(found.result.iterations == 1);
}

}  // namespace krylite::test
