// The Poisson equation on a square, solved by Eigen's CG and then by Krylite's through the same calls.
#include <iostream>
#include <krylite/eigen.hpp>

using SparseMatrix = Eigen::SparseMatrix<double>;

SparseMatrix laplacian(int side) {
    SparseMatrix a(side * side, side * side);
    a.reserve(Eigen::VectorXi::Constant(a.cols(), 5));
    for (int i = 0; i < a.rows(); ++i) {
        a.insert(i, i) = 4;
        if (i % side > 0) a.insert(i, i - 1) = a.insert(i - 1, i) = -1;
        if (i >= side) a.insert(i, i - side) = a.insert(i - side, i) = -1;
    }
    return a;
}

template <class Solver>
bool solves(const char* name, const SparseMatrix& a) {
    const Eigen::VectorXd exact = Eigen::VectorXd::LinSpaced(a.rows(), 1, 2), b = a * exact;
    Solver solver;
    solver.setTolerance(1e-10);
    solver.compute(a);
    const Eigen::VectorXd x = solver.solve(b);
    std::cout << name << ": " << solver.iterations() << " iterations, residual " << solver.error() << '\n';
    return solver.info() == Eigen::Success && x.isApprox(exact, 1e-7);
}

int main() {
    const SparseMatrix a = laplacian(40);
    const bool by_eigen = solves<Eigen::ConjugateGradient<SparseMatrix>>("Eigen", a);
    const bool by_krylite = solves<krylite::ConjugateGradient<SparseMatrix>>("Krylite", a);
    return by_eigen && by_krylite ? 0 : 1;
}
