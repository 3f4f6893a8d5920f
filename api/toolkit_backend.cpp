// Checks the toolkit's operands and results. The work itself is in sparse/.
#include "api/bridge.hpp"
#include "core/algorithms.hpp"
#include "sparse/algebra/add.hpp"
#include "sparse/algebra/multiply.hpp"
#include "sparse/algebra/permute.hpp"
#include "sparse/algebra/transpose.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
const DeviceCsr<Inner<T>>& operand(const Device& device, const detail::MatrixBackend<T>& matrix) {
    if (matrix.home != &device) throw bad_input("the matrices belong to different contexts: make them all from one");
    return static_cast<const DeviceMatrix<T>&>(matrix).csr;
}

/// Sums and products of finite numbers can overflow.
template <class T>
MatrixHandle<T> checked(const std::shared_ptr<const Device>& device, const DeviceCsr<Inner<T>>& result,
                        const char* name) {
    const MatrixView<Inner<T>> a = result.view();
    const auto fault =
        find_first(*device, result.nonzeros(), [=] KRYLITE_FN(Offset k) { return !is_finite(a.value[k]); });
    if (!fault) return std::make_shared<DeviceMatrix<T>>(device, result);
    const Offset k = *fault;
    const Index i = device->read(tabulate<Index>(*device, 1, [=] KRYLITE_FN(int) { return a.row_of(k); }).data());
    throw bad_input("entry ({},{}) of {} overflows", i + 1, device->read(a.column + k) + 1, name);
}

Array<Index> checked_order(const Device& device, std::span<const Index> given, Index size, const char* name) {
    if (std::ssize(given) != size)
        throw bad_input("{} has {} numbers, but the matrix needs {}", name, given.size(), size);
    Array<Index> copy = device.copy_of(given.data(), size);
    const Index* order = copy.data();
    if (const auto k = find_first(device, size, [=] KRYLITE_FN(Index i) { return order[i] < 0 || order[i] >= size; })) {
        throw bad_input("{}[{}] = {} is out of the range 0 to {}", name, *k, device.read(order + *k), size - 1);
    }
    const Array<Index> first_uses = tabulate<Index>(device, size, [=] KRYLITE_FN(Index) { return size; });
    Index* first_use = first_uses.data();
    device.for_each(size, [=] KRYLITE_FN(Index i) { atomic_min(first_use + order[i], i); });
    if (const auto k = find_first(device, size, [=] KRYLITE_FN(Index i) { return first_use[order[i]] != i; })) {
        throw bad_input("{}[{}] = {} is repeated, so it is not a permutation", name, *k, device.read(order + *k));
    }
    return copy;
}

template <class T>
class DeviceMultiplier final : public detail::MultiplierBackend<T> {
public:
    DeviceMultiplier(std::shared_ptr<const Device> device, Pattern a, Pattern b)
        : device_(std::move(device)),
          a_(std::move(a)),
          b_(std::move(b)),
          product_(multiply_patterns(*device_, a_, b_)) {}

    [[nodiscard]] MatrixHandle<T> multiply(const detail::MatrixBackend<T>& left,
                                           const detail::MatrixBackend<T>& right) const override {
        const Selection selection(device_->native);
        const DeviceCsr<Inner<T>>& a = operand(*device_, left);
        const DeviceCsr<Inner<T>>& b = operand(*device_, right);
        if (const bool a_agrees = same_pattern(*device_, a, a_); !a_agrees || !same_pattern(*device_, b, b_)) {
            throw bad_input("the pattern of {} is not the one that this Multiplier was made for", a_agrees ? "B" : "A");
        }
        return checked<T>(device_, multiply_values(*device_, a, b, product_), "the product");
    }

private:
    std::shared_ptr<const Device> device_;
    Pattern a_, b_, product_;
};

}  // namespace

template <class T>
MatrixHandle<T> DeviceMatrix<T>::transposed(bool conjugated) const {
    const Selection selection(device->native);
    return std::make_shared<DeviceMatrix>(device, transpose(*device, csr, conjugated));
}

template <class T>
MatrixHandle<T> DeviceMatrix<T>::permuted(std::span<const Index> row_order, std::span<const Index> column_order) const {
    const Selection selection(device->native);
    const Array<Index> rows = checked_order(*device, row_order, csr.rows, "row_order");
    const Array<Index> columns = checked_order(*device, column_order, csr.columns, "column_order");
    return std::make_shared<DeviceMatrix>(device, permute(*device, csr, rows, columns));
}

template <class T>
MatrixHandle<T> DeviceMatrix<T>::added(T alpha, T beta, const detail::MatrixBackend<T>& other) const {
    const DeviceCsr<Inner<T>>& b = operand(*device, other);
    if (csr.rows != b.rows || csr.columns != b.columns) {
        throw bad_input("sizes differ: cannot add {} x {} and {} x {}", csr.rows, csr.columns, b.rows, b.columns);
    }
    if (!is_finite(to_inner(alpha)) || !is_finite(to_inner(beta))) throw bad_input("alpha and beta must be finite");
    const Selection selection(device->native);
    return checked<T>(device, add(*device, to_inner(alpha), csr, to_inner(beta), b), "the sum");
}

template <class T>
std::unique_ptr<detail::MultiplierBackend<T>> DeviceMatrix<T>::make_multiplier(
    const detail::MatrixBackend<T>& other) const {
    const Pattern& b = operand(*device, other);
    if (csr.columns != b.rows) {
        throw bad_input("sizes differ: cannot multiply {} x {} by {} x {}", csr.rows, csr.columns, b.rows, b.columns);
    }
    const Selection selection(device->native);
    return std::make_unique<DeviceMultiplier<T>>(device, csr, b);
}

#define INSTANTIATE(T)                                                                                        \
    template MatrixHandle<T> DeviceMatrix<T>::transposed(bool) const;                                         \
    template MatrixHandle<T> DeviceMatrix<T>::permuted(std::span<const Index>, std::span<const Index>) const; \
    template MatrixHandle<T> DeviceMatrix<T>::added(T, T, const detail::MatrixBackend<T>&) const;             \
    template std::unique_ptr<detail::MultiplierBackend<T>> DeviceMatrix<T>::make_multiplier(                  \
        const detail::MatrixBackend<T>&) const;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
