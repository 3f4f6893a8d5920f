#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/views.hpp"

namespace krylite::on_cpu {

/// sums[l] adds up value[k] * x[code[k]] for k = l, l + Lanes, ... Gather instructions are slow on many processors, so
/// real numbers go in pairs, whose two codes are one load.
template <int Lanes, class T, class Value, class Code>
KRYLITE_INLINE std::array<T, Lanes> gathered_sums(const Value* value, const Code* code, Offset count, const T* x) {
    if constexpr (is_complex<T> || std::endian::native != std::endian::little) {
        std::array<T, Lanes> sums{};
        for (Offset k = 0; k < count; k += Lanes) {
            for (int l = 0; l < Lanes; ++l) sums[l] += T(value[k + l]) * x[code[k + l]];
        }
        return sums;
    } else {
        using Two [[gnu::vector_size(2 * sizeof(T))]] = T;
        using Stored [[gnu::vector_size(2 * sizeof(Value))]] = Value;
        Two sums[Lanes / 2] = {};
        for (Offset k = 0; k < count; k += Lanes) {
            for (int l = 0; l < Lanes; l += 2) {
                std::conditional_t<sizeof(Code) == 2, std::uint32_t, std::uint64_t> codes;
                Stored values;
                std::memcpy(&codes, code + k + l, sizeof codes);
                std::memcpy(&values, value + k + l, sizeof values);
                sums[l / 2] += __builtin_convertvector(values, Two) *
                               Two{x[std::make_unsigned_t<Code>(codes)], x[codes >> 8 * sizeof(Code)]};
            }
        }
        std::array<T, Lanes> result;
        for (int l = 0; l < Lanes; ++l) result[l] = sums[l / 2][l % 2];
        return result;
    }
}

}  // namespace krylite::on_cpu
