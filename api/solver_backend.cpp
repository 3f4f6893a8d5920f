#include "api/bridge.hpp"
#include "solvers/driver.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
class DeviceSolver final : public detail::SolverBackend<T> {
public:
    DeviceSolver(const DeviceMatrix<T>& a, const Options& options)
        : device_(a.device), rows_(a.csr.rows), driver_(*device_, a.csr, options), b_(*device_), x_(*device_) {}

    std::vector<Result> solve(std::span<const T> b, std::span<T> x, int columns, const Monitor& monitor) override {
        const std::size_t size = std::size_t(rows_) * columns;
        if (b.size() != size || x.size() != size) {
            throw bad_input("sizes differ: the system needs {} numbers, but b has {} and x has {}", size, b.size(),
                            x.size());
        }
        refuse_overlap(b, x);
        const Selection selection(device_->native);
        std::vector<Result> results;
        for (int first = 0; first < columns; first += max_columns) {
            const Shape shape{rows_, lesser(max_columns, columns - first)};
            const Offset skipped = Offset{first} * rows_;
            for (Result& result :
                 driver_.solve(b_.bring(b.data() + skipped, shape), x_.bring(x.data() + skipped, shape), monitor)) {
                results.push_back(std::move(result));
            }
            x_.give_back();
        }
        device_->wait();
        return results;
    }

    void update_values(std::span<const T> values) override {
        const Pattern& pattern = driver_.pattern();
        if (std::ssize(values) != pattern.nonzeros()) {
            throw bad_input("sizes differ: the pattern has {} entries, but {} values were given", pattern.nonzeros(),
                            values.size());
        }
        const Selection selection(device_->native);
        driver_.update_values(with_values(*device_, pattern, reinterpret_cast<const Inner<T>*>(values.data())));
    }

    [[nodiscard]] std::optional<Spectrum> spectrum() const override {
        const Selection selection(device_->native);
        return driver_.spectrum();
    }
    [[nodiscard]] Options::Values choices() const override { return driver_.choices(); }
    [[nodiscard]] std::vector<std::string> notes() const override { return driver_.notes(); }

private:
    std::shared_ptr<Device> device_;
    Index rows_;
    Driver<Inner<T>> driver_;
    Staging<T> b_, x_;
};

}  // namespace

template <class T>
std::unique_ptr<detail::SolverBackend<T>> DeviceMatrix<T>::make_solver(const Options& options) const {
    const Selection selection(device->native);
    return std::make_unique<DeviceSolver<T>>(*this, options);
}

#define INSTANTIATE(T) \
    template std::unique_ptr<detail::SolverBackend<T>> DeviceMatrix<T>::make_solver(const Options&) const;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
