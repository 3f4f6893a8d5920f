// The inner half of a solve: the stored matrix, the preconditioner and the method, which together improve x from r.
// They may work in single precision and in a numbering of their own. Neither shows outside.
#pragma once

#include <span>

#include "krylite/matrix.hpp"
#include "precond/preconditioner.hpp"
#include "solvers/krylov/method.hpp"
#include "solvers/krylov/stepper.hpp"

namespace krylite::KRYLITE_DEVICE {

/// A solver that is fully named.
struct InnerSettings {
    Options options;
    MethodType method_type;
    PreconditionerType preconditioner_type;
    bool in_single;

    MethodKind method = kind_of(method_type);
    PreconditionerTraits preconditioner = traits_of(preconditioner_scope(options), preconditioner_type);
};

/// What becomes of a preconditioner when the values change.
enum class Renewal { keep, refresh, rebuild };

template <class T>
class InnerSolver {
public:
    InnerSolver() = default;
    InnerSolver(const InnerSolver&) = delete;
    InnerSolver& operator=(const InnerSolver&) = delete;
    virtual ~InnerSolver() = default;

    /// Sets up for this matrix, keeping what it can from an earlier one with the same pattern.
    /// Throws `Failure` if the matrix defeats it.
    virtual void take(const SystemMatrix<T>& matrix, const UserData<T>& data, Renewal renewal) = 0;
    /// Makes room for exactly this many columns, and returns where their residuals go.
    virtual Vectors<T> prepare(int columns) = 0;
    /// Solves A e = r as far as each run asks and the precision allows, and adds e to x.
    /// If `iterate` is given, it holds x + e whenever the watcher is called.
    virtual void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher, Vectors<T> iterate) = 0;
    [[nodiscard]] virtual std::optional<Spectrum> spectrum() const = 0;

    StorageReport storage;
    SetupLog log;  ///< of the preconditioner
};

/// The settings must outlive the result.
template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const Device& device, const InnerSettings& settings);

}  // namespace krylite::KRYLITE_DEVICE
