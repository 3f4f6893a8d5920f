#include "solvers/krylov/spectrum.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include "solvers/krylov/hessenberg.hpp"

namespace krylite {

std::optional<Spectrum> spectrum_of_cg(std::span<const CgCoefficients> steps) {
    Eigen::Index size = 0;
    while (size < std::ssize(steps) && steps[size].alpha != 0 && steps[size].beta >= 0) ++size;
    if (size == 0) return std::nullopt;
    // Eigen wants entries of about 1.
    const double scale = normalizer(1 / std::abs(steps[0].alpha));
    Eigen::VectorXd diagonal(size);
    Eigen::VectorXd beside(size - 1);
    for (Eigen::Index k = 0; k < size; ++k) {
        diagonal[k] = scale / steps[k].alpha + (k > 0 ? scale * steps[k].beta / steps[k - 1].alpha : 0);
        if (k > 0) beside[k - 1] = scale * std::sqrt(steps[k].beta) / steps[k - 1].alpha;
    }
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(diagonal, beside, Eigen::EigenvaluesOnly);
    if (solver.info() != Eigen::Success) return std::nullopt;
    const Eigen::VectorXd values = solver.eigenvalues() / scale;
    return Spectrum{values.minCoeff(), values.maxCoeff(), values.cwiseAbs().maxCoeff() / values.cwiseAbs().minCoeff()};
}

std::optional<Spectrum> spectrum_of_arnoldi(std::span<const Complex<double>> packed, int size) {
    if (size == 0) return std::nullopt;
    Eigen::MatrixXcd h = Eigen::MatrixXcd::Zero(size + 1, size + 1);
    for (int j = 0; j < size; ++j) {
        const Complex<double>* column = packed.data() + Hessenberg<double>::start(j);
        for (int i = 0; i <= j + 1; ++i) h(i, j) = {column[i].re, column[i].im};
    }
    Eigen::ComplexSchur<Eigen::MatrixXcd> schur(size);
    schur.computeFromHessenberg(Eigen::MatrixXcd(h.topLeftCorner(size, size)), Eigen::MatrixXcd(), false);
    if (schur.info() != Eigen::Success) return std::nullopt;
    const Eigen::VectorXd ritz = schur.matrixT().diagonal().cwiseAbs();
    // The last column of h is zero: it makes h square, and adds one singular value of zero.
    const Eigen::VectorXd singular = Eigen::JacobiSVD<Eigen::MatrixXcd, Eigen::NoQRPreconditioner>(h).singularValues();
    return Spectrum{ritz.minCoeff(), ritz.maxCoeff(), singular[0] / singular[size - 1]};
}

}  // namespace krylite
