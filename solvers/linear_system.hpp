// The caller's matrix, and all that is found from its values before any solve. New values replace it as a whole.
#pragma once

#include "precond/user_data.hpp"
#include "solvers/error/error_norm.hpp"
#include "solvers/null_space.hpp"
#include "solvers/residual.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct LinearSystem {
    SystemMatrix<T> matrix;
    UserData<T> data;
    std::unique_ptr<NullSpace<T>> null_space;  ///< null if there is none
    Residual<T> residual;
    std::optional<ErrorNorm<T>> error_norm;  ///< only if the error is to be checked

    LinearSystem(const Device& device, SystemMatrix<T> given, UserData<T> known, bool checks_error)
        : matrix(std::move(given)),
          data(std::move(known)),
          null_space(NullSpace<T>::of(device, matrix, data.null_space.view)),
          residual(device, matrix) {
        if (checks_error && !matrix.is_matrix_free) error_norm.emplace(device, matrix, null_space != nullptr);
    }

    void reserve(const Device& device, int columns) {
        residual.reserve(device, columns);
        if (error_norm) error_norm->reserve(device, columns);
    }

    /// Whether the part of a vector that A cannot give is known.
    [[nodiscard]] bool knows_range() const { return null_space && null_space->is_two_sided; }
};

}  // namespace krylite::KRYLITE_DEVICE
