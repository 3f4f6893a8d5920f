#include <omp.h>

#include <Eigen/Eigenvalues>

#include "tests/support/internals.hpp"

namespace krylite::test {

using namespace on_cpu;

TEST_CASE("A V- or W-cycle is symmetric and definite, and reduces every error", "[cycle]") {
    const std::string smoother = GENERATE("l1_jacobi", "jacobi", "block_jacobi", "chebyshev", "ssor", "ilu0", "dilu");
    const std::string aggregation = GENERATE("plain", "smoothed");
    const std::string cycle = GENERATE("v", "w");
    INFO(smoother << ", " << aggregation << ", " << cycle);
    Options settings{{"preconditioner.smoother.type", smoother},
                     {"preconditioner.aggregation", aggregation},
                     {"preconditioner.cycle", cycle},
                     {"preconditioner.coarse_size", "8"},
                     {"preconditioner.precision", "double"},
                     {"preconditioner.smoother.precision", "double"}};
    const Sparse<double> a = grid_matrix<double>(13, 12, 1, 3);
    const SystemMatrix<double> matrix = system_of(a);
    SetupLog log;
    const Surroundings around{
        cpu(), preconditioner_scope(settings), {.must_be_definite = true, .latitude = Latitude::none}, log};
    std::unique_ptr<Preconditioner<double>> multigrid;
    set_up<double>(multigrid, {around, matrix, {}}, PreconditionerType::amg);

    const Eigen::MatrixXd m = matrix_of(*multigrid, matrix.a.rows, matrix.a.rows);
    CHECK((m - m.transpose()).norm() < 1e-12 * m.norm());
    // With A = L L^T, the eigenvalues of M A are those of L^T M L.
    const Eigen::MatrixXd l = Eigen::MatrixXd(a).llt().matrixL();
    const Eigen::VectorXd eigenvalues =
        Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(l.transpose() * m * l).eigenvalues();
    CHECK(eigenvalues.minCoeff() > 0.2);
    CHECK(eigenvalues.maxCoeff() < (aggregation == "plain" ? 2 : 1.2));
}

TEST_CASE("Multigrid gives the same bits on any number of threads", "[cycle]") {
    const std::string settings = GENERATE("", "solver.many_solves=true", "preconditioner.smoother.type=ilu0");
    const Sparse<double> a = grid_matrix<double>(41, 40, 39, 9, GENERATE(0.0, 1.0));
    const Dense<double> b = random_vector<double>(a.rows());
    const int threads = omp_get_max_threads();
    std::vector<Dense<double>> solutions;
    for (const int count : {1, 2, 3}) {
        omp_set_num_threads(count);
        solutions.push_back(solve(a, b, "preconditioner.type=amg " + settings).x);
    }
    omp_set_num_threads(threads);
    CHECK(relative_error<double>(a * solutions[0], b) < 1.001e-8);
    CHECK(solutions[0] == solutions[1]);
    CHECK(solutions[0] == solutions[2]);
}

}  // namespace krylite::test
