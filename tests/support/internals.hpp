// The way from a test's matrix to the CPU build's own types, and back.
#pragma once

#include <Eigen/Dense>

#include "precond/preconditioner.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

inline const on_cpu::Device& cpu() {
    static const on_cpu::Device device(0, nullptr);
    return device;
}

inline on_cpu::SystemMatrix<double> system_of(const Sparse<double>& a) {
    return on_cpu::system_matrix_of(cpu(), on_cpu::import_csr(cpu(), to_csr(a).view(), nullptr), nullptr);
}

inline Eigen::MatrixXd dense(const on_cpu::DeviceCsr<double>& matrix) {
    Eigen::MatrixXd result(matrix.rows, matrix.columns);
    for (Index i = 0; i < matrix.rows; ++i) {
        for (Index j = 0; j < matrix.columns; ++j) result(i, j) = matrix.view().at(i, j);
    }
    return result;
}

/// What the operator makes of each unit vector.
inline Eigen::MatrixXd matrix_of(on_cpu::Operator<double>& map, Index rows, Index columns) {
    Eigen::MatrixXd result(rows, columns);
    for (Index j = 0; j < columns; ++j) {
        Eigen::VectorXd unit = Eigen::VectorXd::Unit(columns, j);
        map.apply(cpu(), as_vectors(unit.data(), columns), as_vectors(result.col(j).data(), rows));
    }
    return result;
}

}  // namespace krylite::test
