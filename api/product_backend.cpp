#include "api/bridge.hpp"
#include "sparse/formats/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
class DeviceProduct final : public detail::ProductBackend<T> {
public:
    DeviceProduct(const DeviceMatrix<T>& a, const Options& options)
        : device_(a.device),
          rows_(a.csr.rows),
          columns_(a.csr.columns),
          stored_(store(*device_, a.csr, options, this->report)),
          x_(*device_),
          y_(*device_) {}

    void apply(std::span<const T> x, std::span<T> y, T alpha, T beta) override {
        const std::size_t count = rows_ > 0 ? y.size() / rows_ : x.size() / greater(columns_, 1);
        if (x.size() != count * columns_ || y.size() != count * rows_) {
            throw bad_input("sizes differ: the matrix is {} x {}, but x has {} numbers and y has {}", rows_, columns_,
                            x.size(), y.size());
        }
        refuse_overlap(x, y);
        const Selection selection(device_->native);
        for (std::size_t first = 0; first < count; first += max_columns) {
            const auto width = int(lesser<std::size_t>(max_columns, count - first));
            if (width > reserved_) {
                stored_->reserve(*device_, width);
                reserved_ = width;
            }
            const Vectors<Inner<T>> out = y_.bring(y.data() + first * rows_, {rows_, width}, beta != T(0));
            stored_->apply_and_add(*device_, to_inner(alpha), x_.bring(x.data() + first * columns_, {columns_, width}),
                                   to_inner(beta), out, out);
            y_.give_back();
        }
    }

    [[nodiscard]] std::shared_ptr<detail::MatrixBackend<T>> to_matrix() const override {
        const Selection selection(device_->native);
        return std::make_shared<DeviceMatrix<T>>(device_, stored_->to_csr(*device_));
    }

private:
    std::shared_ptr<const Device> device_;
    Index rows_, columns_;
    Stored<Inner<T>> stored_;
    Staging<T> x_, y_;
    int reserved_ = 1;
};

}  // namespace

template <class T>
std::unique_ptr<detail::ProductBackend<T>> DeviceMatrix<T>::make_product(const Options& options) const {
    if (halo) throw bad_input("a matrix that is spread over ranks serves only a Solver");
    const Selection selection(device->native);
    return std::make_unique<DeviceProduct<T>>(*this, options);
}

#define INSTANTIATE(T) \
    template std::unique_ptr<detail::ProductBackend<T>> DeviceMatrix<T>::make_product(const Options&) const;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
