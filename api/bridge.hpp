// Between the caller's types and memory, and the device's.
#pragma once

#include "api/backend.hpp"
#include "core/error.hpp"
#include "sparse/algebra/triplets.hpp"
#include "sparse/distributed/halo.hpp"

namespace krylite::KRYLITE_DEVICE {

using detail::MatrixHandle;

/// The scalar that stands for the caller's T in loops. Both have the same layout.
template <class T>
using Inner = std::conditional_t<std::is_same_v<T, double>, double, Complex<double>>;

inline double to_inner(double value) { return value; }
inline Complex<double> to_inner(std::complex<double> value) { return {value.real(), value.imag()}; }

template <class To, class From>
CsrView<To> recast(const CsrView<From>& a) {
    return {a.rows, a.columns, a.row_start, a.column, reinterpret_cast<const To*>(a.value)};
}

/// The caller's array itself if the device can read it, or else a copy.
template <class To, class From>
Array<To> within_reach(const Device& device, std::span<const From> values) {
    auto* data = reinterpret_cast<To*>(const_cast<From*>(values.data()));
    if (values.empty() || !device.reaches(data)) return device.copy_of<To>(data, std::ssize(values));
    return {std::shared_ptr<To>(std::shared_ptr<To>(), data), std::ssize(values)};
}

/// Gives loops the caller's vectors: in place if the device can read them, or else through a buffer that is kept.
template <class T>
class Staging {
public:
    explicit Staging(const Device& device) : device_(device) {}

    Vectors<Inner<T>> bring(const T* data, Shape shape, bool with_contents = true) {
        auto* theirs = reinterpret_cast<Inner<T>*>(const_cast<T*>(data));
        size_ = Offset{shape.rows} * shape.columns;
        theirs_ = size_ == 0 || device_.reaches(data) ? nullptr : theirs;
        if (theirs_ == nullptr) return as_vectors(theirs, shape.rows, shape.columns);
        if (buffer_.size() < size_) buffer_ = device_.array<Inner<T>>(size_);
        if (with_contents) device_.copy(buffer_.data(), theirs, size_);
        return as_vectors(buffer_.data(), shape.rows, shape.columns);
    }
    /// Hands back what was last brought.
    void give_back() {
        if (theirs_ == nullptr) return;
        device_.copy(theirs_, buffer_.data(), size_);
        device_.wait();
    }

private:
    Device device_;
    Array<Inner<T>> buffer_;
    Inner<T>* theirs_ = nullptr;
    Offset size_ = 0;
};

template <class T>
void refuse_overlap(std::span<const T> in, std::span<T> out) {
    const std::less<const T*> before;
    if (before(in.data(), out.data() + out.size()) && before(out.data(), in.data() + in.size())) {
        throw bad_input("the input and output vectors overlap");
    }
}

/// Everything made on a device keeps it alive.
template <class T>
struct DeviceMatrix final : detail::MatrixBackend<T> {
    DeviceMatrix(std::shared_ptr<const Device> owner, DeviceCsr<Inner<T>> matrix)
        : device(std::move(owner)), csr(std::move(matrix)) {
        this->view = recast<T>(
            CsrView<Inner<T>>{csr.rows, csr.columns, csr.row_start.data(), csr.column.data(), csr.value.data()});
        this->home = device.get();
        this->nonzeros = csr.nonzeros();
    }
    [[nodiscard]] std::unique_ptr<detail::SolverBackend<T>> make_solver(const Options& options,
                                                                        const Hints<T>& hints) const override;
    [[nodiscard]] std::unique_ptr<detail::ProductBackend<T>> make_product(const Options& options) const override;
    [[nodiscard]] std::unique_ptr<detail::MultiplierBackend<T>> make_multiplier(
        const detail::MatrixBackend<T>& other) const override;
    [[nodiscard]] std::unique_ptr<detail::TriangularBackend<T>> make_triangular(Triangular part) const override;
    [[nodiscard]] MatrixHandle<T> with_values(std::span<const T> values) const override;
    [[nodiscard]] MatrixHandle<T> transposed(bool conjugated) const override;
    [[nodiscard]] MatrixHandle<T> permuted(std::span<const Index> row_order,
                                           std::span<const Index> column_order) const override;
    [[nodiscard]] MatrixHandle<T> added(T alpha, T beta, const detail::MatrixBackend<T>& other) const override;

    std::shared_ptr<const Device> device;
    DeviceCsr<Inner<T>> csr;
    Assembly assembly{csr};            ///< from the caller's order of the values
    std::shared_ptr<const Halo> halo;  ///< on several ranks, where the ghosts are the last columns
};

template <class T>
MatrixHandle<T> import_on(const std::shared_ptr<const Device>& device, const SparseView<T>& a);

template <class T>
std::unique_ptr<detail::SolverBackend<T>> matrix_free_solver(const std::shared_ptr<const Device>& device,
                                                             const LinearOperator<T>& a, const Options& options,
                                                             const Hints<T>& hints);

}  // namespace krylite::KRYLITE_DEVICE
