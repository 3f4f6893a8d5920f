// The factorisations that run on the host, and the way that `auto` takes through them.
#include <algorithm>
#include <numeric>
#include <utility>

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// The same equations in another order, with rows and unknowns in units up to `decades` apart.
template <class T>
Sparse<T> disguised(const Sparse<T>& a, double decades, unsigned seed) {
    const auto n = int(a.rows());
    std::vector<int> place(n);
    std::iota(place.begin(), place.end(), 0);
    std::shuffle(place.begin(), place.end(), std::mt19937(seed));
    const Dense<double> powers = decades / 2 * random_vector<double>(2 * n, seed);
    Entries<T> entries;
    for (int i = 0; i < n; ++i) {
        for (typename Sparse<T>::InnerIterator it(a, i); it; ++it)
            entries.emplace_back(place[i], it.col(), it.value() * std::pow(10, powers[i] + powers[n + it.col()]));
    }
    return from_entries(n, n, entries);
}

/// A grid with a constraint on every other pair of unknowns.
Sparse<double> saddle_point(int side) {
    const Sparse<double> grid = grid_matrix<double>(side, side, 1, 2);
    const int n = side * side;
    Entries<double> entries;
    for (int i = 0; i < n; ++i) {
        for (Sparse<double>::InnerIterator it(grid, i); it; ++it) entries.emplace_back(i, it.col(), it.value());
        entries.emplace_back(i, n + i / 2, i % 2 == 0 ? 1 : -1);
        entries.emplace_back(n + i / 2, i, i % 2 == 0 ? 1 : -1);
    }
    return from_entries(n + n / 2, n + n / 2, entries);
}

Sparse<double> helmholtz(int side) {
    Sparse<double> a = grid_matrix<double>(side, side, 1);
    a.diagonal().setConstant(3.6);
    return a;
}

/// M^-1 b, by the textbook's dense ILU(k).
Dense<double> apply_iluk(const Sparse<double>& a, int most_level, const Dense<double>& b) {
    const auto n = int(a.rows());
    Eigen::MatrixXd lu = a;
    Eigen::MatrixXi level = (lu.array() == 0).cast<int>() * n;
    const auto for_updates = [&](auto update) {
        for (int k = 0; k < n; ++k) {
            for (int i = k + 1; i < n; ++i) {
                for (int j = k + 1; j < n && level(i, k) <= most_level; ++j) {
                    if (level(k, j) <= most_level) update(i, k, j);
                }
            }
        }
    };
    for_updates([&](int i, int k, int j) { level(i, j) = std::min(level(i, j), level(i, k) + level(k, j) + 1); });
    for_updates(
        [&](int i, int k, int j) { lu(i, j) -= level(i, j) <= most_level ? lu(i, k) * lu(k, j) / lu(k, k) : 0; });
    Dense<double> x = b;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < i; ++k) x[i] -= lu(i, k) / lu(k, k) * x[k];
    }
    for (int i = n - 1; i >= 0; --i) {
        for (int j = i + 1; j < n; ++j) x[i] -= lu(i, j) * x[j];
        x[i] /= lu(i, i);
    }
    return x;
}

}  // namespace

TEST_CASE("ILU(k) is the textbook's", "[hard][quick]") {
    const Sparse<double> a = made_dominant(random_matrix<double>(70, 70, [](int i) { return 1 + i % 4; }), false);
    const Dense<double> b = random_vector<double>(a.rows());
    for (const int levels : {0, 1, 2}) {
        // One step of GMRES gives a multiple of M^-1 b.
        const auto found = solve(a, b,
                                 "preconditioner.type=iluk solver.method=gmres solver.max_iterations=1 "
                                 "preconditioner.fill_levels=" +
                                     std::to_string(levels));
        CHECK(relative_error<double>(found.x.normalized(), apply_iluk(a, levels, b).normalized()) < 1e-12);
    }
}

TEMPLATE_TEST_CASE("Factors that drop nothing solve in one step, whatever is switched off", "[hard][quick]", double,
                   ComplexDouble) {
    const std::string type = GENERATE("lu", "ilut preconditioner.drop_tolerance=0 preconditioner.fill_limit=1000");
    unsigned seed = 0;
    for (const std::string more : {"ordering=auto", "ordering=rcm", "ordering=natural", "ordering=multicolor",
                                   "scaling=false", "matching=false"}) {
        INFO(type << ", " << more);
        const auto dominant =
            made_dominant(random_matrix<TestType>(90, 90, [](int i) { return i % 6; }, ++seed), false);
        const Sparse<TestType> a = disguised(dominant, 1, seed);
        const Dense<TestType> b = random_vector<TestType>(a.rows());
        const auto found =
            solve(a, b, "preconditioner.pivot_threshold=0.5 preconditioner.type=" + type + " preconditioner." + more);
        CHECK(found.result.iterations == 1);
        CHECK(relative_error(found.x, solve_directly(a, b)) < 1e-10);
    }
}

TEMPLATE_TEST_CASE("Matching and scaling see through shuffled rows and wild units", "[hard][quick]", double,
                   ComplexDouble) {
    const Sparse<TestType> plain = grid_matrix<TestType>(15, 14, 1, 2, 0.5);
    const Dense<TestType> x = random_vector<TestType>(plain.rows());
    for (const std::string type :
         {"solver.stop=plain preconditioner.type=iluk", "solver.stop=plain preconditioner.type=ilut"}) {
        const int usual = solve<TestType>(plain, plain * x, type + " preconditioner.matching=true").result.iterations;
        for (unsigned seed = 1; seed <= 3; ++seed) {
            const Sparse<TestType> a = disguised(plain, 6, seed);
            const auto found = solve<TestType>(a, a * x, type);
            CHECK(relative_error<TestType>(a * found.x, a * x) <= 1.001e-8);
            CHECK(found.result.iterations <= 2 * usual + 3);
            CHECK(found.config.get("preconditioner.matching") == "true");
        }
    }
}

TEST_CASE("Threshold ILU keeps within its fill limit, and factors within the memory", "[hard][quick]") {
    const Sparse<double> a = grid_matrix<double>(12, 12, 12, 2, 0.5);
    const Dense<double> b = random_vector<double>(a.rows());
    const auto found =
        solve(a, b, "preconditioner.type=ilut preconditioner.drop_tolerance=0 preconditioner.fill_limit=2");
    CHECK(found.result);
    const double fill = std::stod(found.notes.substr(found.notes.find("ILU have ") + 9));
    CHECK((fill > 1.5 && fill <= 2));

    CHECK_CONTAINS(solve(a, b, "preconditioner.type=lu preconditioner.max_flops=1e6").result.message, "max_flops");
    const Context own(device());
    const Matrix<double> matrix(own, to_csr(a).view());
    for (const std::string type : {"lu", "iluk preconditioner.fill_levels=20"}) {
        const Options tight = options("solver.max_bytes=1.5e6 preconditioner.type=" + type);
        CHECK_CONTAINS(refusal([&] { Solver<double>(matrix, tight); }, Fault::machine), "out of memory: the factors");
    }
}

TEST_CASE("A singular system is solved if it is consistent, and is called singular if not", "[hard][quick]") {
    Sparse<double> a = grid_matrix<double>(9, 8, 1, 0, 0.5);
    const Sparse<double> repeated = a.row(20);
    a.row(40) = repeated;
    Dense<double> b = a * random_vector<double>(a.rows());
    for (const std::string type : {"auto", "ilut", "lu"})
        CHECK(relative_error<double>(a * solve(a, b, "preconditioner.type=" + type).x, b) <= 1.001e-8);
    b[40] += 1;
    const auto found = solve(a, b);
    CHECK_FALSE(found.result);
    CHECK_CONTAINS(found.result.message, "the matrix is singular");
    CHECK(found.result.relative_residual < 0.5);
    // x can be huge here, and two sums of its products agree only to their rounding.
    const double rounding = 1e-15 * (a.cwiseAbs() * found.x.cwiseAbs()).norm() / b.norm();
    CHECK(std::abs(relative_error<double>(a * found.x, b) - found.result.relative_residual) <= 1e-14 + rounding);
}

TEST_CASE("auto solves hard systems without the direct solver, and its config runs again", "[hard]") {
    for (const Sparse<double>& a :
         {saddle_point(20), helmholtz(40), grid_matrix<double>(30, 30, 1, 0, 50), disguised(saddle_point(20), 8, 1)}) {
        const Dense<double> b = a * random_vector<double>(a.rows());
        const auto found = solve(a, b);
        INFO(found.notes);
        CHECK(found.result);
        CHECK(relative_error<double>(a * found.x, b) <= 1.001e-8);
        CHECK(found.config.get("preconditioner.type") != "lu");
        Dense<double> x = Dense<double>::Zero(b.size());
        CHECK(Solver<double>(upload(a), found.config).solve(in(b), out(x)));
    }
}

TEST_CASE("auto keeps what is named, and fits the rest to it", "[hard][quick]") {
    for (const Sparse<double>& a : {saddle_point(10), helmholtz(12)}) {
        const Dense<double> b = random_vector<double>(a.rows());
        const auto with_jacobi = solve(a, b, "preconditioner.type=jacobi");
        CHECK(with_jacobi.result);
        CHECK(with_jacobi.config.get("solver.method") == "minres");
        for (const std::string method : {"minres", "bicgstab", "gmres"}) {
            const auto found = solve(a, b, "solver.method=" + method);
            CHECK(found.result);
            CHECK(found.config.get("solver.method") == method);
        }
    }
    const auto found = solve(helmholtz(12), random_vector<double>(144), "solver.method=cg");
    CHECK(found.result.status == Status::not_definite);
    CHECK(found.config.get("preconditioner.type") == "jacobi");
}

TEST_CASE("auto goes back to its best attempt when the stronger ones are out of reach", "[hard]") {
    Sparse<double> a = grid_matrix<double>(1500, 1, 1);
    a.diagonal().setConstant(2);
    const Dense<double> b = random_vector<double>(a.rows());
    const auto found = solve(
        a, b,
        "solver.method=cg preconditioner.fill_limit=1 preconditioner.drop_tolerance=1 preconditioner.max_flops=0");
    INFO(found.notes);
    CHECK(found.result);
    CHECK_CONTAINS(found.notes, "went back");
}

TEST_CASE("A monitor can cancel a factorisation, and the solver is still of use", "[hard][quick]") {
    Sparse<double> a = grid_matrix<double>(1500, 1, 1);
    a.diagonal().setConstant(2);
    const Dense<double> b = random_vector<double>(a.rows());
    Dense<double> x = Dense<double>::Zero(a.rows());
    Solver<double> solver(upload(a), options("solver.method=cg"));
    solver.set_monitor(
        [last = -1](int iteration, double) mutable { return std::exchange(last, iteration) != iteration; });
    const Result cancelled = solver.solve(in(b), out(x));
    CHECK(cancelled.status == Status::cancelled);
    CHECK(std::abs(relative_error<double>(a * x, b) - cancelled.relative_residual) < 1e-10);
    solver.set_monitor({});
    CHECK(solver.solve(in(b), out(x)).iterations < 5);
    CHECK(relative_error<double>(a * x, b) <= 1.001e-8);
}

}  // namespace krylite::test
