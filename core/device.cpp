#include "core/device.hpp"

#include "core/error.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// Asking how much memory is left costs more than a small allocation does.
constexpr double worth_checking = 64e6;

Error out_of_memory(Device& device, double bytes, std::string_view purpose) {
    return machine_failure("out of memory on {}: {} needs {}, and {} is free", device.name(), purpose, byte_text(bytes),
                           byte_text(static_cast<double>(device.free_bytes())));
}

}  // namespace

std::size_t Device::free_bytes() { return lesser(available_bytes(), budget - lesser(budget, usage.live)); }

void sum_over_ranks(Device& device, double* values, int count) {
    std::vector<double> sums = device.download(values, count);
    device.ranks->merge(sums);
    device.copy(values, sums.data(), count);
}

void Device::require(double bytes, std::string_view purpose) {
    if (bytes + double(usage.live) > double(budget) || (bytes > worth_checking && bytes > double(available_bytes()))) {
        throw out_of_memory(*this, bytes, purpose);
    }
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) {
    // Linux grants more than it has, and kills the process that uses it.
    if (!is_gpu || budget < SIZE_MAX) require(static_cast<double>(bytes), "an array");
    void* memory = take_memory(greater<std::size_t>(bytes, 1));
    if (memory == nullptr) throw out_of_memory(*this, static_cast<double>(bytes), "an array");
    usage.live += bytes;
    usage.peak = greater(usage.peak, usage.live);
    ++usage.allocations;
    return {memory, [this, bytes](void* address) {
                usage.live -= bytes;
                return_memory(address);
            }};
}

}  // namespace krylite::KRYLITE_DEVICE
