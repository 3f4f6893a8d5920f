#include "api/bridge.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

class DeviceBackend final : public detail::Backend {
public:
    explicit DeviceBackend(int ordinal) : device_(std::make_shared<Device>(ordinal)) {}

    [[nodiscard]] std::string name() const override { return device_->name(); }
    [[nodiscard]] std::string hardware() const override { return device_->hardware(); }
    [[nodiscard]] Usage usage() const override {
        return {device_->usage.live, device_->usage.peak, device_->usage.allocations};
    }
    void wait() override { device_->wait(); }

    std::shared_ptr<void> allocate(std::size_t bytes) override {
        const Selection selection(device_->native);
        const auto kept = std::make_shared<std::pair<std::shared_ptr<Device>, std::shared_ptr<void>>>(
            device_, device_->allocate(bytes));
        return {kept, kept->second.get()};
    }
    void copy(void* to, const void* from, std::size_t bytes) override {
        const Selection selection(device_->native);
        device_->copy_bytes(to, from, bytes);
        device_->wait();
    }

    std::shared_ptr<detail::MatrixBackend<double>> take(const CsrView<double>& a,
                                                        const std::shared_ptr<void>& owner) override {
        return take_any(a, owner);
    }
    std::shared_ptr<detail::MatrixBackend<std::complex<double>>> take(const CsrView<std::complex<double>>& a,
                                                                      const std::shared_ptr<void>& owner) override {
        return take_any(a, owner);
    }
    MatrixHandle<double> assemble(const TripletView<double>& triplets) override {
        return assemble_on(device_, triplets);
    }
    MatrixHandle<std::complex<double>> assemble(const TripletView<std::complex<double>>& triplets) override {
        return assemble_on(device_, triplets);
    }

private:
    template <class T>
    std::shared_ptr<detail::MatrixBackend<T>> take_any(const CsrView<T>& a, const std::shared_ptr<void>& owner) {
        const Selection selection(device_->native);
        return std::make_shared<DeviceMatrix<T>>(device_, import_csr(*device_, recast<Inner<T>>(a), owner));
    }

    std::shared_ptr<Device> device_;
};

std::shared_ptr<detail::Backend> make_backend(int ordinal) { return std::make_shared<DeviceBackend>(ordinal); }

constexpr detail::Module entry_points{gpu_count, make_backend};

}  // namespace

}  // namespace krylite::KRYLITE_DEVICE

#ifdef __CUDACC__
extern "C" KRYLITE_API const krylite::detail::Module* krylite_cuda_module() { return &krylite::on_gpu::entry_points; }
#else
extern "C" const krylite::detail::Module* krylite_cpu_module() { return &krylite::on_cpu::entry_points; }
#endif
