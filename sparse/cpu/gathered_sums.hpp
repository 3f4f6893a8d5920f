#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/views.hpp"

namespace krylite::on_cpu {

template <class R, int Count>
using Packed [[gnu::vector_size(Count * sizeof(R))]] = R;

/// sums[l] adds up value[k] * x[code[k]] for k = l, l + Lanes, ... Gather instructions are slow on many processors, so
/// numbers go in pairs, whose two codes are one load.
template <int Lanes, class T, class Value, class Code>
KRYLITE_INLINE std::array<T, Lanes> gathered_sums(const Value* value, const Code* code, Offset count, const T* x) {
    constexpr int reals = is_complex<T> ? 4 : 2;
    using Two = Packed<Real<T>, reals>;
    Two sums[Lanes / 2] = {};
    [[maybe_unused]] Two crossed[Lanes / 2] = {};  // real parts times imaginary ones
    for (Offset k = 0; k < count; k += Lanes) {
        for (int l = 0; l < Lanes; l += 2) {
            std::conditional_t<sizeof(Code) == 2, std::uint32_t, std::uint64_t> codes;
            Packed<Real<Value>, reals> stored;
            std::memcpy(&codes, code + k + l, sizeof codes);
            std::memcpy(&stored, value + k + l, sizeof stored);
            const T *one = x + std::make_unsigned_t<Code>(codes), *two = x + (codes >> 8 * sizeof(Code));
            if constexpr (std::endian::native == std::endian::big) std::swap(one, two);
            const Two values = __builtin_convertvector(stored, Two);
            if constexpr (is_complex<T>) {
                Packed<Real<T>, 2> first, second;
                std::memcpy(&first, one, sizeof first);
                std::memcpy(&second, two, sizeof second);
                const Two both = __builtin_shufflevector(first, second, 0, 1, 2, 3);
                sums[l / 2] += values * both;
                crossed[l / 2] += values * __builtin_shufflevector(both, both, 1, 0, 3, 2);
            } else {
                sums[l / 2] += values * Two{*one, *two};
            }
        }
    }
    std::array<T, Lanes> result;
    for (int l = 0; l < Lanes; ++l) {
        const int pair = l / 2, place = l % 2 * reals / 2;
        if constexpr (is_complex<T>) {
            result[l] = {sums[pair][place] - sums[pair][place + 1], crossed[pair][place] + crossed[pair][place + 1]};
        } else {
            result[l] = sums[pair][place];
        }
    }
    return result;
}

}  // namespace krylite::on_cpu
