#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "krylite/operator.hpp"
#include "krylite/result.hpp"

namespace krylite {

/// Told of each iteration; on a GPU a few iterations late. Returning false ends the solve with `Status::cancelled`.
/// It must not start another solve on the same context.
using Monitor = std::function<bool(int iteration, double relative_residual)>;

/// Shown the iterate of each right-hand side after each iteration, in the context's memory. That costs a pass over it
/// (and for BiCGSTAB and GMRES, the preconditioner), and makes a GPU wait for the host.
template <class T>
using Observer = std::function<void(int column, int iteration, std::span<const T> x)>;

/// What the caller knows about A beyond its entries. Each is optional, lies in host or device memory, and is copied.
template <class T>
struct Hints {
    /// Vectors, one after another, that A sends to zero. A constant on each floating region is found without this.
    std::span<const T> null_space{};
    /// Vectors that A makes small, for multigrid's coarse levels to keep.
    std::span<const T> near_null_space{};
    /// For elasticity, in place of those: the position of each node, in the order of the unknowns (x0, y0, z0, x1,
    /// ...).
    std::span<const double> coordinates{};
    int dimensions = 3;  ///< of the coordinates: 2 or 3
    /// Your own, in place of what `auto` would choose.
    LinearOperator<T> preconditioner{};
    /// Where `user:NAME` in the options is looked up. It is read only while the solver is made.
    const Registry<T>* registry = nullptr;
    /// Named tables with one number for each row. "fields" gives each unknown's field, from 0.
    std::map<std::string, std::span<const double>> data{};
};

/// Solves A x = b for one square matrix. T is double or std::complex<double>.
template <class T>
class KRYLITE_API Solver {
public:
    /// Does the whole set-up on the matrix's device. Throws `Error` for bad input. A matrix that defeats the set-up
    /// (a zero pivot, say) is not bad input: `solve` reports it.
    explicit Solver(const Matrix<T>& a, const Options& options = {}, const Hints<T>& hints = {});
    /// Copies the arrays to the device that the `device` option names.
    explicit Solver(const CsrView<T>& a, const Options& options = {}, const Hints<T>& hints = {});
    explicit Solver(const SparseView<T>& a, const Options& options = {}, const Hints<T>& hints = {});
    /// Matrix-free: in double precision, with the plain stop, and with no preconditioner but your own.
    Solver(const Context& context, const LinearOperator<T>& a, const Options& options = {}, const Hints<T>& hints = {});
    /// The same, for the registered operator that `problem.operator` names.
    Solver(const Context& context, const Options& options, const Hints<T>& hints);
    Solver(const Solver&) = delete;
    Solver(Solver&&) noexcept;
    Solver& operator=(const Solver&) = delete;
    Solver& operator=(Solver&&) noexcept;
    ~Solver();

    /// x holds the initial guess, and then the solution or the best finite iterate. Host or device memory.
    Result solve(std::span<const T> b, std::span<T> x);
    /// The same for `count` right-hand sides that lie one after another. Where it pays, eight share each product.
    [[nodiscard]] std::vector<Result> solve(std::span<const T> b, std::span<T> x, int count);

    /// Takes new values in the order of the arrays that the matrix was made from, and redoes only the work that depends
    /// on them. The `Matrix` that the solver was made from keeps its own. Values that are refused leave the solver as
    /// it was.
    void update_values(std::span<const T> values);

    void set_monitor(Monitor monitor);
    void set_observer(Observer<T> observer);

    /// The options with every `auto` resolved: they can be used again as they are.
    [[nodiscard]] Options config() const;
    /// What the solver did unasked: a substitution, a shift, a reordering, a fallback.
    [[nodiscard]] std::vector<std::string> notes() const;
    /// The parts that were built, one a line, indented by depth.
    [[nodiscard]] std::string tree() const;
    /// From the coefficients of the last solve (its first right-hand side), if that was by CG or GMRES and took a step.
    [[nodiscard]] std::optional<Spectrum> spectrum() const;
    [[nodiscard]] const Context& context() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The device of `options`, for a system that lies wholly in host memory. Up to 100,000 non-zeros (times the
/// right-hand sides) a GPU gains little even once it is awake, so "auto" becomes "cpu", unless many solves will follow.
KRYLITE_API std::string device_for_host_system(const Options& options, Offset nonzeros);

}  // namespace krylite
