// The caller's own operators and preconditioners.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "krylite/matrix.hpp"

namespace krylite {

/// A square linear map that is known only by its action.
template <class T>
struct LinearOperator {
    Index rows = 0;
    /// y = A x, in the context's memory. On a GPU it queues its work on `Context::stream`, or waits for that stream
    /// before it starts and for its own work before it returns. What it throws comes out of `Solver::solve`.
    std::function<void(const T* x, T* y)> apply{};
    bool on_host = false;      ///< x and y are to be in host memory even on a GPU
    bool is_definite = false;  ///< Hermitian and positive definite, so that `auto` may take CG
    bool varies = false;       ///< a preconditioner that differs from call to call, and so needs a flexible method
};

/// Called at the set-up, and again for new values unless `preconditioner.update` is `keep`.
template <class T>
using PreconditionerFactory = std::function<LinearOperator<T>(const Matrix<T>& a)>;

/// What a configuration can choose by name, as `user:NAME`.
template <class T>
struct Registry {
    std::map<std::string, PreconditionerFactory<T>> preconditioners{};  ///< for `preconditioner.type`
    std::map<std::string, LinearOperator<T>> operators{};               ///< for that too, and for `problem.operator`
};

}  // namespace krylite
