// The methods and preconditioners are the textbook's, not merely something that converges.
#include <omp.h>

#include <Eigen/Dense>
#include <Eigen/IterativeLinearSolvers>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// L U of ILU(0), by dense elimination.
Eigen::MatrixXd incomplete_product(const Sparse<double>& a) {
    Eigen::MatrixXd lu = a;
    const Eigen::MatrixXd kept = Eigen::MatrixXd(a) + 1e9 * Eigen::MatrixXd::Identity(a.rows(), a.rows());
    for (int i = 0; i < a.rows(); ++i) {
        for (int k = 0; k < i; ++k) {
            lu(i, k) /= lu(k, k);
            for (int j = k + 1; j < a.rows(); ++j) lu(i, j) -= kept(i, j) != 0 ? lu(i, k) * lu(k, j) : 0;
        }
    }
    return Eigen::MatrixXd(lu.triangularView<Eigen::UnitLower>()) * Eigen::MatrixXd(lu.triangularView<Eigen::Upper>());
}

}  // namespace

TEST_CASE("CG takes as many iterations as Eigen's", "[method][quick]") {
    const Sparse<double> a = grid_matrix<double>(23, 19, 21, 30);
    const Dense<double> b = random_vector<double>(a.rows());
    Eigen::ConjugateGradient<Sparse<double>, Eigen::Lower | Eigen::Upper> peer(a);
    const Dense<double> theirs = peer.setTolerance(1e-8).solve(b);
    const Solution<double> ours = solve(a, b, "solver.method=cg preconditioner.type=jacobi solver.stop=plain");
    CHECK(std::abs(ours.result.iterations - (peer.iterations() + 1)) <= 1);
    CHECK(relative_error(ours.x, theirs) < 1e-7);
}

TEST_CASE("GMRES finds the least residual in its Krylov space", "[method][quick]") {
    const Sparse<double> a = grid_matrix<double>(13, 11, 1, 3, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    constexpr int steps = 6;
    Eigen::MatrixXd images(a.rows(), steps);
    for (int k = 0; k < steps; ++k) images.col(k) = (a * (k == 0 ? b : Dense<double>(images.col(k - 1)))).normalized();
    const double least = (b - images * images.householderQr().solve(b)).norm() / b.norm();
    const Result result = solve(a, b, "solver.method=gmres preconditioner.type=none solver.max_iterations=6").result;
    CHECK(std::abs(result.relative_residual - least) < 1e-10);
    CHECK(std::abs(result.history.back() - least) < 1e-10);
}

TEST_CASE("GMRES keeps its basis orthogonal on a graded spectrum", "[method][quick]") {
    constexpr int n = 90;
    Entries<double> entries;
    for (int i = 0; i < n; ++i) entries.emplace_back(i, i, std::pow(10.0, 7.0 * i / n));
    const std::string settings = "solver.method=gmres preconditioner.type=none solver.restart=90 solver.stop=plain";
    const Result result = solve<double>(from_entries(n, n, entries), Dense<double>::Ones(n), settings).result;
    CHECK(result.status == Status::converged);
    CHECK(result.iterations <= n);
}

TEST_CASE("ILU(0) is exact elimination on the pattern, with missing diagonal entries added", "[method][quick]") {
    const int longest = GENERATE(3, 12, 90);
    Sparse<double> a = made_dominant(random_matrix<double>(131, 131, [=](int i) { return i % longest; }), false);
    a += 0.3 * from_entries<double>(131, 131, {{50, 20, 1}, {20, 50, 1}});
    a.prune([](auto i, auto j, double) { return i != 50 || j != 50; });
    const Dense<double> b = random_vector<double>(a.rows());
    // After one step of GMRES, x is a multiple of the preconditioned b.
    const Dense<double> x = solve(a, b, "solver.method=gmres preconditioner.type=ilu0 solver.max_iterations=1").x;
    const Dense<double> restored = incomplete_product(a) * x;
    CHECK(relative_error<double>(restored * (b.dot(b) / restored.dot(b)), b) < 1e-10);
}

TEST_CASE("SSOR is a relaxed sweep each way", "[method][quick]") {
    const Sparse<double> a = made_dominant(random_matrix<double>(77, 77, [](int i) { return i % 9; }), false);
    const Dense<double> b = random_vector<double>(a.rows());
    Eigen::MatrixXd relaxed = a;
    relaxed.diagonal() /= 1.4;
    const Eigen::MatrixXd m = Eigen::MatrixXd(relaxed.triangularView<Eigen::Lower>()) *
                              relaxed.diagonal().cwiseInverse().asDiagonal() *
                              Eigen::MatrixXd(relaxed.triangularView<Eigen::Upper>());
    const Dense<double> restored =
        m *
        solve(a, b, "solver.method=gmres preconditioner.type=ssor preconditioner.omega=1.4 solver.max_iterations=1").x;
    CHECK(relative_error<double>(restored * (b.dot(b) / restored.dot(b)), b) < 1e-12);
}

TEST_CASE("An incomplete factorisation that breaks down on a definite matrix is shifted", "[method][quick]") {
    // Kershaw's example: its last pivot is negative.
    Eigen::Matrix4d kershaw;
    kershaw << 3, -2, 0, 2, -2, 3, -2, 0, 0, -2, 3, -2, 2, 0, -2, 3;
    const Sparse<double> a = kershaw.sparseView();
    for (const std::string type : {"ic0", "ilu0"}) {
        const Solution<double> found =
            solve<double>(a, random_vector<double>(4), "solver.method=cg preconditioner.type=" + type);
        CHECK(found.result.status == Status::converged);
        CHECK_CONTAINS(found.notes, "pivot of row 4, so its diagonal is shifted");
    }
    CHECK(solve<double>(grid_matrix<double>(4, 1, 1, 0, 1), random_vector<double>(4), "preconditioner.type=ic0")
              .result.status == Status::not_symmetric);
}

TEST_CASE("Sweeps end even when their numbers overflow to NaN", "[method][quick]") {
    constexpr int n = 3001;
    Entries<double> entries;
    for (int i = 0; i < n; ++i) {
        entries.emplace_back(i, i, 1);
        if (i > 1) entries.insert(entries.end(), {{i, i - 1, 1e30}, {i, i - 2, 1e30}});
    }
    for (const std::string precision : {"double", "single"}) {
        const Solution<double> found = solve<double>(from_entries(n, n, entries), random_vector<double>(n),
                                                     "preconditioner.type=ilu0 precision=" + precision);
        CHECK(found.result.status != Status::converged);
        CHECK(found.x.allFinite());
    }
}

TEST_CASE("The spectrum is that of the preconditioned matrix", "[method][quick]") {
    const Sparse<double> a = 1e7 * grid_matrix<double>(6, 5, 1, GENERATE(0.0, 3.0));
    const Dense<double> b = random_vector<double>(a.rows());
    const Dense<double> root = a.diagonal().cwiseSqrt().cwiseInverse();
    for (const std::string type : {"none", "jacobi"}) {
        const Eigen::MatrixXd seen =
            type == "none" ? Eigen::MatrixXd(a) : Eigen::MatrixXd(root.asDiagonal() * a * root.asDiagonal());
        const Dense<double> exact =
            Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(seen, Eigen::EigenvaluesOnly).eigenvalues();
        for (const std::string more : {"cg", "cg precision=mixed", "gmres", "fgmres"}) {
            INFO(type << ", " << more);
            Solver<double> solver(upload(a), options("preconditioner.type=" + type + " solver.method=" + more));
            CHECK(!solver.spectrum());
            Dense<double> x = Dense<double>::Zero(b.size());
            CHECK(solver.solve(in(b), out(x)));
            const Spectrum found = solver.spectrum().value();
            CHECK(std::abs(found.smallest_eigenvalue / exact.minCoeff() - 1) < 0.01);
            CHECK(std::abs(found.largest_eigenvalue / exact.maxCoeff() - 1) < 0.01);
            CHECK(std::abs(found.condition_number * exact.minCoeff() / exact.maxCoeff() - 1) < 0.15);
        }
    }
}

TEST_CASE("Solves repeat bit for bit, with any number of threads", "[method]") {
    const Sparse<double> a = grid_matrix<double>(31, 29, 27, 5);
    const Dense<double> b = random_vector<double>(a.rows());
    const int threads = omp_get_max_threads();
    for (const MethodChoice& method : methods) {
        for (const std::string preconditioner :
             {"jacobi", "ilu0", "ic0 preconditioner.ordering=multicolor precision=mixed"}) {
            const std::string settings =
                "solver.max_iterations=35 solver.method=" + method.name + " preconditioner.type=" + preconditioner;
            INFO(settings);
            omp_set_num_threads(1);
            const Dense<double> first = solve(a, b, settings).x;
            omp_set_num_threads(threads);
            CHECK((solve(a, b, settings).x.array() == first.array()).all());
        }
    }
}

}  // namespace krylite::test
