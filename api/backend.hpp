// What the public classes call. The library implements it for the CPU, and the CUDA module for GPUs.
#pragma once

#include <complex>

#include "krylite/solver.hpp"
#include "krylite/toolkit.hpp"

#define KRYLITE_FOR_PUBLIC_SCALARS(X) X(double) X(std::complex<double>)

namespace krylite::detail {

struct Interface {
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

template <class T>
using MatrixHandle = std::shared_ptr<MatrixBackend<T>>;

template <class T>
class SolverBackend : public Interface {
public:
    virtual std::vector<Result> solve(std::span<const T> b, std::span<T> x, int columns, const Monitor& monitor,
                                      const Observer<T>& observer) = 0;
    virtual void update_values(const MatrixBackend<T>& a) = 0;
    [[nodiscard]] virtual std::optional<Spectrum> spectrum() const = 0;
    [[nodiscard]] virtual Options::Values choices() const = 0;
    [[nodiscard]] virtual std::vector<std::string> notes() const = 0;
    [[nodiscard]] virtual std::string tree() const = 0;
};

template <class T>
class ProductBackend : public Interface {
public:
    virtual void apply(std::span<const T> x, std::span<T> y, T alpha, T beta) = 0;
    [[nodiscard]] virtual std::shared_ptr<MatrixBackend<T>> to_matrix() const = 0;
    StorageReport report;
};

template <class T>
class MultiplierBackend : public Interface {
public:
    [[nodiscard]] virtual MatrixHandle<T> multiply(const MatrixBackend<T>& a, const MatrixBackend<T>& b) const = 0;
};

template <class T>
class TriangularBackend : public Interface {
public:
    virtual void solve(std::span<const T> b, std::span<T> x) = 0;
};

template <class T>
class MatrixBackend : public Interface {
public:
    [[nodiscard]] virtual std::unique_ptr<SolverBackend<T>> make_solver(const Options& options,
                                                                        const Hints<T>& hints) const = 0;
    [[nodiscard]] virtual std::unique_ptr<ProductBackend<T>> make_product(const Options& options) const = 0;
    [[nodiscard]] virtual std::unique_ptr<MultiplierBackend<T>> make_multiplier(const MatrixBackend& other) const = 0;
    [[nodiscard]] virtual std::unique_ptr<TriangularBackend<T>> make_triangular(Triangular part) const = 0;
    [[nodiscard]] virtual MatrixHandle<T> with_values(std::span<const T> values) const = 0;
    [[nodiscard]] virtual MatrixHandle<T> transposed(bool conjugated) const = 0;
    [[nodiscard]] virtual MatrixHandle<T> permuted(std::span<const Index> row_order,
                                                   std::span<const Index> column_order) const = 0;
    [[nodiscard]] virtual MatrixHandle<T> added(T alpha, T beta, const MatrixBackend& other) const = 0;

    const void* home = nullptr;  ///< the same for all matrices of one context
    CsrView<T> view;
    Offset nonzeros = 0;
};

class Backend : public Interface {
public:
    struct Usage {
        std::size_t live, peak, allocations;
    };

    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual std::string hardware() const = 0;
    [[nodiscard]] virtual Usage usage() const = 0;
    [[nodiscard]] virtual void* stream() const = 0;
    virtual void join(std::shared_ptr<Ranks> ranks) = 0;
    [[nodiscard]] virtual Ranks* ranks() const = 0;
    virtual void wait() = 0;
    virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

    /// With an `owner`, arrays that the device can read are kept and not copied.
    virtual std::shared_ptr<MatrixBackend<double>> take(const CsrView<double>& a,
                                                        const std::shared_ptr<void>& owner) = 0;
    virtual std::shared_ptr<MatrixBackend<std::complex<double>>> take(const CsrView<std::complex<double>>& a,
                                                                      const std::shared_ptr<void>& owner) = 0;
    virtual MatrixHandle<double> take(const SparseView<double>& a) = 0;
    virtual MatrixHandle<std::complex<double>> take(const SparseView<std::complex<double>>& a) = 0;
    virtual std::unique_ptr<SolverBackend<double>> make_solver(const LinearOperator<double>& a, const Options& options,
                                                               const Hints<double>& hints) = 0;
    virtual std::unique_ptr<SolverBackend<std::complex<double>>> make_solver(
        const LinearOperator<std::complex<double>>& a, const Options& options,
        const Hints<std::complex<double>>& hints) = 0;
};

/// The way into one build of the portable code.
struct Module {
    int (*gpu_count)();
    std::shared_ptr<Backend> (*make_backend)(int ordinal, void* stream);
};

}  // namespace krylite::detail

/// The CUDA module exports the same as `krylite_cuda_module`.
extern "C" const krylite::detail::Module* krylite_cpu_module();
