#include "api/bridge.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

class DeviceBackend final : public detail::Backend {
public:
    DeviceBackend(int ordinal, void* stream) : device_(std::make_shared<Device>(ordinal, stream)) {}

    [[nodiscard]] std::string name() const override { return device_->name(); }
    [[nodiscard]] std::string hardware() const override { return device_->hardware(); }
    [[nodiscard]] Usage usage() const override {
        return {device_->usage.live, device_->usage.peak, device_->usage.allocations};
    }
    [[nodiscard]] void* stream() const override { return device_->native.stream(); }
    void join(std::shared_ptr<Ranks> ranks) override {
        // A view does not own its ranks, and what is made on it may outlast this.
        const Device joined = device_->with_ranks(ranks.get());
        const auto both = std::make_shared<std::pair<std::shared_ptr<Ranks>, Device>>(std::move(ranks), joined);
        device_ = {both, &both->second};
    }
    [[nodiscard]] Ranks* ranks() const override { return device_->ranks; }
    void wait() override { device_->wait(); }

    std::shared_ptr<void> allocate(std::size_t bytes) override {
        const Selection selection(device_->native);
        const auto kept = std::make_shared<std::pair<std::shared_ptr<const Device>, std::shared_ptr<void>>>(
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
    MatrixHandle<double> take(const SparseView<double>& a) override { return import_on(device_, a); }
    MatrixHandle<std::complex<double>> take(const SparseView<std::complex<double>>& a) override {
        return import_on(device_, a);
    }
    std::unique_ptr<detail::SolverBackend<double>> make_solver(const LinearOperator<double>& a, const Options& options,
                                                               const Hints<double>& hints) override {
        return matrix_free_solver(device_, a, options, hints);
    }
    std::unique_ptr<detail::SolverBackend<std::complex<double>>> make_solver(
        const LinearOperator<std::complex<double>>& a, const Options& options,
        const Hints<std::complex<double>>& hints) override {
        return matrix_free_solver(device_, a, options, hints);
    }

private:
    template <class T>
    std::shared_ptr<detail::MatrixBackend<T>> take_any(const CsrView<T>& a, const std::shared_ptr<void>& owner) {
        const Selection selection(device_->native);
        if (device_->ranks != nullptr)
            throw bad_input("with a communicator, a matrix is made from a SparseView of each rank's rows");
        return std::make_shared<DeviceMatrix<T>>(device_, import_csr(*device_, recast<Inner<T>>(a), owner));
    }

    std::shared_ptr<const Device> device_;
};

std::shared_ptr<detail::Backend> make_backend(int ordinal, void* stream) {
    return std::make_shared<DeviceBackend>(ordinal, stream);
}

constexpr detail::Module entry_points{gpu_count, make_backend};

}  // namespace

}  // namespace krylite::KRYLITE_DEVICE

#ifdef __CUDACC__
extern "C" KRYLITE_API const krylite::detail::Module* krylite_cuda_module() { return &krylite::on_gpu::entry_points; }
#else
extern "C" const krylite::detail::Module* krylite_cpu_module() { return &krylite::on_cpu::entry_points; }
#endif
