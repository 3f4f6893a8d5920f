// The inner half of a solve: the stored matrix, the preconditioner and the method, which together improve x from r.
#pragma once

#include <span>

#include "krylite/matrix.hpp"
#include "precond/callback.hpp"
#include "solvers/krylov/method.hpp"
#include "solvers/krylov/stepper.hpp"
#include "sparse/distributed/distributed.hpp"

namespace krylite::KRYLITE_DEVICE {

struct InnerSettings {
    Options options;
    MethodKind method;
    PreconditionerKind preconditioner;
};

/// What comes with a matrix, and stays when its values change.
template <class T>
struct Extras {
    Modes<T> modes;
    Callback<T> preconditioner;
    Callback<T> matrix_free;           ///< if given, the matrix has a size and no arrays
    std::shared_ptr<const Halo> halo;  ///< if given, the matrix has the ghosts as its last columns
};

/// The caller's matrix, and what is known about it.
template <class T>
class SystemMatrix {
public:
    SystemMatrix(const Device& device, const DeviceCsr<T>& matrix, Extras<T> given)
        : a(matrix), extras(std::move(given)) {
        if (extras.matrix_free.apply) {
            free_operator = std::make_shared<CallbackOperator<T>>(extras.matrix_free);
            sizes.largest = 1;
            sizes.diagonal_sign = extras.matrix_free.is_definite ? 1 : 0;
        } else {
            sizes = row_sizes_of(device, matrix);
        }
        if (!extras.halo) return;
        a = columns_of(device, matrix, 0, matrix.rows);
        off_diagonal = {extras.halo, columns_of(device, matrix, matrix.rows, matrix.columns - matrix.rows)};
        first_row = extras.halo->first_row[device.ranks->rank];
        global_rows = extras.halo->global_rows();
        global_nonzeros = Offset(allreduce(device.ranks, double(matrix.nonzeros())));
    }

    /// It takes a pass over the matrix, so it is found out only when needed.
    bool is_hermitian(const Device& device) {
        if (!is_hermitian_) is_hermitian_ = free_operator ? extras.matrix_free.is_definite : !asymmetry(device, 1e-12);
        return *is_hermitian_;
    }
    [[nodiscard]] std::optional<Asymmetry<T>> asymmetry(const Device& device, double tolerance) const {
        return free_operator ? std::nullopt : find_asymmetry(device, a, off_diagonal, sizes, tolerance);
    }

    DeviceCsr<T> a;  ///< on several ranks, the block of this one
    OffDiagonalBlock<T> off_diagonal;
    Offset first_row = 0, global_rows = a.rows, global_nonzeros = a.nonzeros();
    RowSizes sizes;
    Extras<T> extras;
    std::shared_ptr<Operator<T>> free_operator;         ///< of a system that has no matrix
    const std::function<void()>* checkpoint = nullptr;  ///< a long set-up calls it often, and it throws to end that

private:
    std::optional<bool> is_hermitian_;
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
    virtual void take(SystemMatrix<T>& system, Renewal renewal) = 0;
    /// Makes room for exactly this many columns, and returns where their residuals go.
    virtual Vectors<T> prepare(int columns) = 0;
    /// Solves A e = r as far as each run asks and the precision allows, and adds e to x.
    /// If `iterate` is given, it holds x + e whenever the watcher is called.
    virtual void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher, Vectors<T> iterate) = 0;
    [[nodiscard]] virtual std::optional<Spectrum> spectrum() const = 0;

    StorageReport storage;
    std::vector<std::string> notes;
    Options::Values choices;  ///< of the preconditioner
};

/// The settings must outlive the result.
template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const Device& device, const InnerSettings& settings, bool in_single);

}  // namespace krylite::KRYLITE_DEVICE
