#pragma once

#include <algorithm>
#include <array>

#include "core/device.hpp"

namespace krylite::on_cpu {

/// Sorts distinct numbers. A few are placed by counting the smaller ones, which takes no branch.
KRYLITE_INLINE void sort_distinct(Index* keys, Offset count) {
    constexpr int lanes = 16, most = 128;
    if (count > most) return std::sort(keys, keys + count);
    std::array<Index, most + lanes> given;
    std::fill_n(std::copy_n(keys, count, given.begin()), lanes, 0);
    for (Offset first = 0; first < count; first += lanes) {
        std::array<Index, lanes> smaller{};
        for (Offset k = 0; k < count; ++k) {
            KRYLITE_PRAGMA(omp simd)
            for (int l = 0; l < lanes; ++l) smaller[l] += given[k] < given[first + l] ? 1 : 0;
        }
        for (int l = 0; l < lesser<Offset>(lanes, count - first); ++l) keys[smaller[l]] = given[first + l];
    }
}

}  // namespace krylite::on_cpu
