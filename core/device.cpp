#include "core/device.hpp"

#include "core/error.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// Asking how much memory is left costs more than a small allocation does.
constexpr double worth_checking = 64e6;

OutOfMemory no_room_for(const Device& device, double bytes, std::string_view purpose) {
    return out_of_memory("out of memory on {}: {} needs {}, and {} is free", device.name(), purpose, byte_text(bytes),
                         byte_text(static_cast<double>(device.free_bytes())));
}

}  // namespace

std::size_t Device::free_bytes() const { return lesser(available_bytes(), budget - lesser(budget, usage.live)); }

void sum_over_ranks(const Device& device, double* values, int count) {
    std::vector<double> sums = device.download(values, count);
    device.ranks->merge(sums);
    device.copy(values, sums.data(), count);
}

void Device::require(double bytes, std::string_view purpose) const {
    if (bytes + double(usage.live) > double(budget) || (bytes > worth_checking && bytes > double(available_bytes()))) {
        throw no_room_for(*this, bytes, purpose);
    }
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) const {
    // Linux grants more than it has, and kills the process that uses it.
    if (!is_gpu || budget < SIZE_MAX) require(static_cast<double>(bytes), "an array");
    void* memory = take_memory(greater<std::size_t>(bytes, 1));
    if (memory == nullptr) throw no_room_for(*this, static_cast<double>(bytes), "an array");
    Usage& counts = shared_->usage;
    counts.live += bytes;
    counts.peak = greater(counts.peak, counts.live);
    ++counts.allocations;
    // This view may be a temporary, so the deleter must not refer to it.
    return {memory, [shared = shared_, bytes](void* address) {
                shared->usage.live -= bytes;
                return_memory(shared->native, address);
            }};
}

}  // namespace krylite::KRYLITE_DEVICE
