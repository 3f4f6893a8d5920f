#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "krylite/communicator.hpp"

namespace krylite {

namespace detail {
class Backend;
}

/// One device, with its queue of work and its memory. Copies share them.
/// A context and all that is made from it serve one thread at a time.
class KRYLITE_API Context {
public:
    /// `device` is "auto" (the GPU if there is one), "cpu", "cuda" or "cuda:N". Throws `Error` if it is absent.
    /// On a GPU, all work goes to `stream`, a cudaStream_t that must outlive the context and all that is made from it.
    /// With none, the context has a stream of its own, which keeps in step with CUDA's default stream.
    explicit Context(std::string_view device = "auto", void* stream = nullptr);

    /// For one rank of several. "auto" and "cuda" deal out a machine's GPUs among its ranks. A `Matrix` is then made
    /// from a `SparseView` of this rank's rows, with global columns, and vectors hold this rank's part.
    explicit Context(const Communicator& communicator, std::string_view device = "auto", void* stream = nullptr);

    /// The number of GPUs that this build can use on this machine.
    static int gpu_count();

    [[nodiscard]] std::string name() const;      ///< "cpu" or "cuda:N"
    [[nodiscard]] std::string hardware() const;  ///< for people, such as "NVIDIA H100 80GB HBM3"
    [[nodiscard]] void* stream() const;          ///< a cudaStream_t; null on the CPU
    [[nodiscard]] std::size_t live_bytes() const;
    [[nodiscard]] std::size_t peak_bytes() const;
    [[nodiscard]] std::size_t allocation_count() const;

    /// Returns when all queued work is done.
    void wait() const;

    /// Uninitialised memory on the device.
    [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const;
    /// Copies between any of host and device memory, and waits for the copy.
    void copy(void* to, const void* from, std::size_t bytes) const;

    [[nodiscard]] detail::Backend& backend() const { return *backend_; }

private:
    std::shared_ptr<detail::Backend> backend_;
};

/// Numbers that stay in a context's memory between calls. It converts to the spans that those calls take.
template <class T>
class Vector {
public:
    Vector(const Context& context, std::span<const T> values)
        : context_(context), memory_(context.allocate(values.size_bytes())), size_(values.size()) {
        assign(values);
    }
    Vector(const Vector&) = delete;
    Vector(Vector&&) noexcept = default;
    Vector& operator=(const Vector&) = delete;
    Vector& operator=(Vector&&) noexcept = default;
    ~Vector() = default;

    void assign(std::span<const T> values) {
        if (values.size() != size_) throw Error(Fault::bad_input, "a Vector cannot change its size");
        context_.copy(data(), values.data(), values.size_bytes());
    }
    [[nodiscard]] std::vector<T> to_host() const {
        std::vector<T> values(size_);
        context_.copy(values.data(), data(), size_ * sizeof(T));
        return values;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] T* data() { return static_cast<T*>(memory_.get()); }
    [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.get()); }
    operator std::span<T>() { return {data(), size_}; }
    operator std::span<const T>() const { return {data(), size_}; }

private:
    Context context_;
    std::shared_ptr<void> memory_;
    std::size_t size_;
};

}  // namespace krylite
