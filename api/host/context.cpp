#include <dlfcn.h>

#include <charconv>

#include "api/backend.hpp"
#include "core/error.hpp"
#include "core/ranks.hpp"

namespace krylite {

namespace {

struct LoadedModule {
    const detail::Module* module = nullptr;
    std::string problem;
};

/// The run path leads to the CUDA module. It is loaded late, because its own libraries are large and may be absent.
LoadedModule load_cuda_module() {
#ifdef KRYLITE_CUDA_MODULE
    if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) return {nullptr, "no NVIDIA driver is installed"};
    void* library = dlopen(KRYLITE_CUDA_MODULE, RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "krylite_cuda_module") : nullptr;
    if (entry == nullptr) return {nullptr, dlerror()};
    return {reinterpret_cast<const detail::Module* (*)()>(entry)(), {}};
#else
    return {nullptr, "this build of Krylite has no CUDA"};
#endif
}

const LoadedModule& cuda_module() {
    static const LoadedModule loaded = load_cuda_module();
    return loaded;
}

std::shared_ptr<detail::Backend> make_backend(std::string_view requested, void* stream) {
    const std::string device = Options().set("device", requested).get("device");
    if (device == "cpu" || (device == "auto" && Context::gpu_count() == 0))
        return krylite_cpu_module()->make_backend(0, nullptr);
    int ordinal = 0;
    if (const std::size_t colon = device.find(':'); colon != std::string::npos) {
        if (std::from_chars(&device[colon + 1], device.data() + device.size(), ordinal).ec != std::errc())
            ordinal = INT32_MAX;
    }
    const LoadedModule& cuda = cuda_module();
    if (ordinal < Context::gpu_count()) return cuda.module->make_backend(ordinal, stream);
    throw machine_failure(
        "no GPU for device {}: {}. Try device=cpu", device,
        cuda.module == nullptr ? cuda.problem : fmt::format("CUDA finds {} here", Context::gpu_count()));
}

}  // namespace

Context::Context(std::string_view device, void* stream) : backend_(make_backend(device, stream)) {}

Context::Context(const Communicator& communicator, std::string_view device, void* stream) {
    Ranks& ranks = *communicator.ranks();
    ranks.agree([&] {
        std::string name = Options().set("device", device).get("device");
        if ((name == "auto" || name == "cuda") && gpu_count() > 0)
            name = fmt::format("cuda:{}", ranks.local_rank % gpu_count());
        backend_ = make_backend(name, stream);
        const bool is_cpu = backend_->name() == "cpu";
        if (on_any(&ranks, is_cpu) && !is_cpu)
            throw machine_failure("some ranks have a GPU and some do not. Try device=cpu");
    });
    backend_->join(communicator.ranks());
}

int Context::gpu_count() { return cuda_module().module != nullptr ? cuda_module().module->gpu_count() : 0; }
std::string Context::name() const { return backend_->name(); }
std::string Context::hardware() const { return backend_->hardware(); }
void* Context::stream() const { return backend_->stream(); }
std::size_t Context::live_bytes() const { return backend_->usage().live; }
std::size_t Context::peak_bytes() const { return backend_->usage().peak; }
std::size_t Context::allocation_count() const { return backend_->usage().allocations; }
void Context::wait() const { backend_->wait(); }
std::shared_ptr<void> Context::allocate(std::size_t bytes) const { return backend_->allocate(bytes); }
void Context::copy(void* to, const void* from, std::size_t bytes) const { backend_->copy(to, from, bytes); }

}  // namespace krylite
