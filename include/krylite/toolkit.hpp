// Sparse matrices from other matrices, and triangular solves. All work is done on the operands' device, and the same
// input gives the same bits. Each call throws `Error` for sizes that do not agree, operands from different contexts,
// or a matrix that would not be finite. Entries that cancel stay in the pattern, as zeros.
#pragma once

#include <memory>
#include <span>
#include <type_traits>

#include "krylite/matrix.hpp"

namespace krylite {

namespace detail {
template <class T>
class MultiplierBackend;
template <class T>
class TriangularBackend;
}  // namespace detail

/// Entries in any order, in host or device memory: value[k] lies at (row[k], column[k]).
template <class T>
struct TripletView {
    Index rows = 0;
    Index columns = 0;
    std::span<const Index> row;
    std::span<const Index> column;
    std::span<const T> value;
};

/// Entries in the same place are summed in the order given.
template <class T>
[[nodiscard]] KRYLITE_API Matrix<T> from_triplets(const Context& context, const TripletView<T>& triplets);

template <class T>
[[nodiscard]] KRYLITE_API Matrix<T> transpose(const Matrix<T>& a);
template <class T>
[[nodiscard]] KRYLITE_API Matrix<T> conjugate_transpose(const Matrix<T>& a);

/// Entry (i, j) of the result is entry (row_order[i], column_order[j]) of A. The orders lie in host or device memory.
template <class T>
[[nodiscard]] KRYLITE_API Matrix<T> permute(const Matrix<T>& a, std::span<const Index> row_order,
                                            std::span<const Index> column_order);

/// alpha A + beta B.
template <class T>
[[nodiscard]] KRYLITE_API Matrix<T> add(std::type_identity_t<T> alpha, const Matrix<T>& a, std::type_identity_t<T> beta,
                                        const Matrix<T>& b);

/// Multiplies sparse matrices whose values change while their patterns stay.
template <class T>
class KRYLITE_API Multiplier {
public:
    /// Finds the pattern of A B.
    Multiplier(const Matrix<T>& a, const Matrix<T>& b);

    /// Computes only the values of A B. Throws `Error` unless the patterns are those given at construction.
    [[nodiscard]] Matrix<T> multiply(const Matrix<T>& a, const Matrix<T>& b) const;

private:
    std::shared_ptr<detail::MultiplierBackend<T>> backend_;
};

/// A B.
template <class T>
[[nodiscard]] Matrix<T> multiply(const Matrix<T>& a, const Matrix<T>& b) {
    return Multiplier<T>(a, b).multiply(a, b);
}

/// Which part of a square matrix to solve with. The `unit` parts take ones for the diagonal, whatever is stored.
enum class Triangular { lower, upper, unit_lower, unit_upper };

/// One triangle of a matrix, analysed once for many solves. Entries outside the triangle are ignored.
template <class T>
class KRYLITE_API TriangularSolver {
public:
    /// Throws `Error`, naming the row, for a diagonal entry that is needed and is zero or missing.
    TriangularSolver(const Matrix<T>& a, Triangular part);

    /// b and x lie in host or device memory, and may hold several vectors one after another. With device memory the
    /// work is queued: see `Context::wait`.
    void solve(std::span<const T> b, std::span<T> x);

private:
    std::shared_ptr<detail::TriangularBackend<T>> backend_;
};

}  // namespace krylite
