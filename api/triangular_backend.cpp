#include "api/bridge.hpp"
#include "core/algorithms.hpp"
#include "sparse/triangular/sweeps.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Array<T> inverse_diagonal_of(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    Array<T> inverses = tabulate<T>(device, a.rows, [=] KRYLITE_FN(Index i) { return T(1) / a.at(i, i); });
    const T* inverse = inverses.data();
    if (const auto row = find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return !is_finite(inverse[i]); })) {
        throw bad_input("the triangle is singular: A({0},{0}) is zero, missing or too small to divide by", *row + 1);
    }
    return inverses;
}

template <class T>
class DeviceTriangular final : public detail::TriangularBackend<T> {
public:
    DeviceTriangular(const DeviceMatrix<T>& a, Triangles triangle, const Array<Inner<T>>& inverse_diagonal)
        : device_(a.device),
          rows_(a.csr.rows),
          sweep_(make_sweeps<Inner<T>>(*device_, a.csr, triangle)),
          b_(*device_),
          x_(*device_) {
        sweep_->set_values(*device_, a.csr, a.csr.value.data(), inverse_diagonal.data());
    }

    void solve(std::span<const T> b, std::span<T> x) override {
        if (b.size() != x.size() || b.size() / greater(rows_, 1) * rows_ != b.size()) {
            throw bad_input("sizes differ: the matrix has {} rows, but b has {} numbers and x has {}", rows_, b.size(),
                            x.size());
        }
        refuse_overlap(b, x);
        const Selection selection(device_->native);
        for (std::size_t first = 0; first < b.size(); first += rows_) {
            sweep_->apply(*device_, b_.bring(b.data() + first, {rows_}), x_.bring(x.data() + first, {rows_}, false));
            x_.give_back();
        }
    }

private:
    std::shared_ptr<const Device> device_;
    Index rows_;
    std::unique_ptr<Sweeps<Inner<T>>> sweep_;
    Staging<T> b_, x_;
};

}  // namespace

template <class T>
std::unique_ptr<detail::TriangularBackend<T>> DeviceMatrix<T>::make_triangular(Triangular part) const {
    if (csr.rows != csr.columns) {
        throw bad_input("a triangular solve needs a square matrix, not {} x {}", csr.rows, csr.columns);
    }
    const Selection selection(device->native);
    const bool lower = part == Triangular::lower || part == Triangular::unit_lower;
    const bool unit = part == Triangular::unit_lower || part == Triangular::unit_upper;
    return std::make_unique<DeviceTriangular<T>>(*this, lower ? Triangles::lower : Triangles::upper,
                                                 unit ? Array<Inner<T>>{} : inverse_diagonal_of(*device, csr));
}

#define INSTANTIATE(T) \
    template std::unique_ptr<detail::TriangularBackend<T>> DeviceMatrix<T>::make_triangular(Triangular) const;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
