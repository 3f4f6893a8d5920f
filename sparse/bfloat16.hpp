// Half-precision values (bfloat16): a float's upper 16 bits, which keep its range and eight bits of its precision.
#pragma once

#include <cstdint>
#include <cstring>

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

KRYLITE_INLINE std::uint32_t bits_of(float value) {
    std::uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
KRYLITE_INLINE float float_of(std::uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T>
KRYLITE_INLINE bool is_bfloat16([[maybe_unused]] T value) {
    if constexpr (std::is_same_v<T, float>) {
        return bits_of(value) % 65536 == 0;
    } else {
        return false;
    }
}

/// Rounds the entries beside the diagonal to half precision, and leaves the row sums as they are. Where all those
/// entries oppose the diagonal's sign and do not outweigh it, that moves no eigenvalue by more than 0.4%. Other
/// matrices are left alone.
void round_to_bfloat16(const Device& device, const DeviceCsr<float>& matrix);

}  // namespace krylite::KRYLITE_DEVICE
