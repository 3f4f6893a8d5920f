#include "api/backend.hpp"
#include "core/error.hpp"

namespace krylite {

namespace {

template <class T>
std::shared_ptr<detail::MatrixBackend<T>> adopt(const Context& context, const std::shared_ptr<Csr<T>>& a) {
    if (a->row_start.size() != std::size_t(a->rows) + 1 || a->nonzeros() != std::ssize(a->column) ||
        a->nonzeros() != std::ssize(a->value)) {
        throw bad_input("the sizes of a CSR matrix's arrays do not agree");
    }
    return context.backend().take(a->view(), a);
}

template <class T>
std::vector<T> fetch(const Context& context, const T* from, Offset size) {
    std::vector<T> values(size);
    context.copy(values.data(), from, size * sizeof(T));
    return values;
}

template <class T>
Matrix<T> operated_on(const Matrix<T>& a, Operation op) {
    return op == Operation::none ? a : op == Operation::transpose ? transpose(a) : conjugate_transpose(a);
}

}  // namespace

template <class T>
Matrix<T>::Matrix(Context context, std::shared_ptr<detail::MatrixBackend<T>> backend)
    : context_(std::move(context)), backend_(std::move(backend)) {}

template <class T>
Matrix<T>::Matrix(const Context& context, const CsrView<T>& a) : Matrix(context, context.backend().take(a, nullptr)) {}

template <class T>
Matrix<T>::Matrix(const Context& context, Csr<T>&& a)
    : Matrix(context, adopt(context, std::make_shared<Csr<T>>(std::move(a)))) {}

template <class T>
Matrix<T>::Matrix(const Context& context, const SparseView<T>& a) : Matrix(context, context.backend().take(a)) {}

template <class T>
Matrix<T> Matrix<T>::with_values(std::span<const T> values) const {
    return {context_, backend_->with_values(values)};
}

template <class T>
Index Matrix<T>::rows() const {
    return view().rows;
}

template <class T>
Index Matrix<T>::columns() const {
    return view().columns;
}

template <class T>
Offset Matrix<T>::nonzeros() const {
    return backend_->nonzeros;
}

template <class T>
CsrView<T> Matrix<T>::view() const {
    return backend_->view;
}

template <class T>
Csr<T> Matrix<T>::to_host() const {
    const CsrView<T> a = view();
    return {a.rows, a.columns, fetch(context_, a.row_start, Offset{a.rows} + 1), fetch(context_, a.column, nonzeros()),
            fetch(context_, a.value, nonzeros())};
}

template <class T>
Product<T>::Product(const Matrix<T>& a, const Options& options)
    : context_(a.context()), backend_(a.backend().make_product(options)) {}

template <class T>
Product<T>::Product(const Matrix<T>& a, Operation op, const Options& options) : Product(operated_on(a, op), options) {}

template <class T>
void Product<T>::apply(std::span<const T> x, std::span<T> y, T alpha, T beta) {
    backend_->apply(x, y, alpha, beta);
}

template <class T>
const StorageReport& Product<T>::report() const {
    return backend_->report;
}

template <class T>
Matrix<T> Product<T>::to_matrix() const {
    return {context_, backend_->to_matrix()};
}

#define INSTANTIATE(T)        \
    template class Matrix<T>; \
    template class Product<T>;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite
