#include "api/backend.hpp"

namespace krylite {

template <class T>
Matrix<T> from_triplets(const Context& context, const TripletView<T>& triplets) {
    return {context, SparseView<T>{Layout::triplets, triplets.rows, triplets.columns, triplets.row, triplets.column,
                                   triplets.value}};
}

template <class T>
Matrix<T> transpose(const Matrix<T>& a) {
    return {a.context(), a.backend().transposed(false)};
}

template <class T>
Matrix<T> conjugate_transpose(const Matrix<T>& a) {
    return {a.context(), a.backend().transposed(true)};
}

template <class T>
Matrix<T> permute(const Matrix<T>& a, std::span<const Index> row_order, std::span<const Index> column_order) {
    return {a.context(), a.backend().permuted(row_order, column_order)};
}

template <class T>
Matrix<T> add(std::type_identity_t<T> alpha, const Matrix<T>& a, std::type_identity_t<T> beta, const Matrix<T>& b) {
    return {a.context(), a.backend().added(alpha, beta, b.backend())};
}

template <class T>
Multiplier<T>::Multiplier(const Matrix<T>& a, const Matrix<T>& b)
    : backend_(a.backend().make_multiplier(b.backend())) {}

template <class T>
Matrix<T> Multiplier<T>::multiply(const Matrix<T>& a, const Matrix<T>& b) const {
    return {a.context(), backend_->multiply(a.backend(), b.backend())};
}

template <class T>
TriangularSolver<T>::TriangularSolver(const Matrix<T>& a, Triangular part)
    : backend_(a.backend().make_triangular(part)) {}

template <class T>
void TriangularSolver<T>::solve(std::span<const T> b, std::span<T> x) {
    backend_->solve(b, x);
}

#define INSTANTIATE(T)                                                                            \
    template Matrix<T> from_triplets(const Context&, const TripletView<T>&);                      \
    template Matrix<T> transpose(const Matrix<T>&);                                               \
    template Matrix<T> conjugate_transpose(const Matrix<T>&);                                     \
    template Matrix<T> permute(const Matrix<T>&, std::span<const Index>, std::span<const Index>); \
    template Matrix<T> add<T>(T, const Matrix<T>&, T, const Matrix<T>&);                          \
    template class Multiplier<T>;                                                                 \
    template class TriangularSolver<T>;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite
