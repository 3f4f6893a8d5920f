#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "core/views.hpp"

namespace krylite {

/// Memory on a device. Copies share it; loops capture `data()`.
template <class T>
class Array {
public:
    Array() = default;
    Array(std::shared_ptr<T> memory, Offset size) : memory_(std::move(memory)), size_(size) {}

    [[nodiscard]] T* data() const { return memory_.get(); }
    [[nodiscard]] Offset size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
    [[nodiscard]] const std::shared_ptr<T>& owner() const { return memory_; }

private:
    std::shared_ptr<T> memory_;
    Offset size_ = 0;
};

/// Vectors with their memory.
template <class T>
struct Block {
    Array<T> memory;
    Vectors<T> view;
};

/// The distance between vectors of `rows` numbers: aligned, and never a power of two, on which caches collide.
constexpr Offset stride_for(Offset rows) { return round_up(rows, 64) + 32; }

}  // namespace krylite
