#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace krylite {

/// Well-mixed bits from any number: the finaliser of SplitMix64.
KRYLITE_INLINE constexpr std::uint64_t scramble(std::uint64_t z) {
    z = (z + 1) * 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
}

}  // namespace krylite
