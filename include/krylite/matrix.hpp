#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "krylite/context.hpp"
#include "krylite/csr.hpp"
#include "krylite/options.hpp"
#include "krylite/sparse_view.hpp"

namespace krylite {

namespace detail {
template <class T>
class MatrixBackend;
template <class T>
class ProductBackend;
}  // namespace detail

/// A checked, unchanging CSR matrix in a context's memory. Copies share it. T is double or std::complex<double>.
template <class T>
class KRYLITE_API Matrix {
public:
    /// Copies the arrays. Throws `Error` for an index out of range or order, or a value that is not finite.
    Matrix(const Context& context, const CsrView<T>& a);
    /// The same, but on the CPU it keeps the arrays instead of copying them.
    Matrix(const Context& context, Csr<T>&& a);
    /// Checks and copies arrays of any layout.
    Matrix(const Context& context, const SparseView<T>& a);
    Matrix(Context context, std::shared_ptr<detail::MatrixBackend<T>> backend);

    /// The same pattern with other values, in the order of the arrays that this matrix was made from.
    [[nodiscard]] Matrix with_values(std::span<const T> values) const;

    [[nodiscard]] Index rows() const;
    [[nodiscard]] Index columns() const;
    [[nodiscard]] Offset nonzeros() const;
    /// The arrays, in the context's memory.
    [[nodiscard]] CsrView<T> view() const;
    [[nodiscard]] Csr<T> to_host() const;

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] const detail::MatrixBackend<T>& backend() const { return *backend_; }

private:
    Context context_;
    std::shared_ptr<detail::MatrixBackend<T>> backend_;
};

/// How a matrix was laid out for products.
struct StorageReport {
    Options::Values choices;         ///< the `storage` keys, every `auto` resolved
    std::string reason;              ///< why `auto` took this format; empty if it was named
    std::vector<std::string> notes;  ///< what was done unasked
    std::size_t bytes = 0;           ///< what one product reads of the matrix
    double padding = 0;              ///< stored zeros as a share of the non-zeros
};

enum class Operation { none, transpose, conjugate_transpose };

/// A matrix laid out for fast products, as the `storage` options say.
template <class T>
class KRYLITE_API Product {
public:
    explicit Product(const Matrix<T>& a, const Options& options = {});
    /// Lays out op(A), which then stands for A below: a transposed product is as fast as a plain one.
    Product(const Matrix<T>& a, Operation op, const Options& options = {});

    /// y = alpha A x + beta y. With beta = 0, what y held is ignored. x and y lie in host or device memory, and may
    /// hold several vectors one after another. With device memory the work is queued: see `Context::wait`.
    void apply(std::span<const T> x, std::span<T> y, T alpha = T(1), T beta = T(0));

    [[nodiscard]] const StorageReport& report() const;
    /// Converts back on the device, from where any other format can be had. Stored zeros may be dropped.
    [[nodiscard]] Matrix<T> to_matrix() const;

private:
    Context context_;
    std::shared_ptr<detail::ProductBackend<T>> backend_;
};

}  // namespace krylite
