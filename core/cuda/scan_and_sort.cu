// CUB is slow to compile, so it is used here alone.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "core/device.hpp"

namespace krylite::on_gpu {

namespace {

/// CUB is called twice: to size its workspace, then to work.
template <class Call>
void with_workspace(const Device& device, Call call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    check(call(device.allocate(bytes).get(), bytes));
}

}  // namespace

Offset Device::scan(Offset* sizes, Offset count) const {
    with_workspace(*this, [&](void* workspace, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(workspace, bytes, sizes, count + 1, native.stream());
    });
    return read(sizes + count);
}

template <class Key, class Value>
void Device::sort_by_key(Array<Key>& keys, Array<Value>& values, int bits) const {
    using Bits = std::make_unsigned_t<Key>;
    const Array<Key> other_keys = array<Key>(keys.size());
    const Array<Value> other_values = array<Value>(keys.size());
    cub::DoubleBuffer<Bits> key_pair(reinterpret_cast<Bits*>(keys.data()), reinterpret_cast<Bits*>(other_keys.data()));
    cub::DoubleBuffer<Value> value_pair(values.data(), other_values.data());
    with_workspace(*this, [&](void* workspace, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(workspace, bytes, key_pair, value_pair, keys.size(), 0, bits,
                                               native.stream());
    });
    if (key_pair.selector != 0) keys = other_keys;
    if (value_pair.selector != 0) values = other_values;
}

template void Device::sort_by_key(Array<Index>&, Array<Index>&, int) const;
template void Device::sort_by_key(Array<Offset>&, Array<Offset>&, int) const;

}  // namespace krylite::on_gpu
