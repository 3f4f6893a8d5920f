// Included by sparse/row_engine.hpp. On the CPU a layout multiplies a tile, and the engine finishes it from cache.
#pragma once

#include <bit>

namespace krylite::on_cpu {

template <class T>
using TileProduct = void (*)(const void* layout, Index first, Index count, const T* x, T* y);

template <class T>
void run_tiles(Device& device, const void* layout, TileProduct<T> product, const RowJob<T>& job, Offset entries);

/// sums[l] adds up value[k] * x[code[k]] for k = l, l + Lanes, ... Gather instructions are slow on many processors, so
/// real numbers go in pairs, whose two codes are one load.
template <int Lanes, class T, class Code>
KRYLITE_INLINE std::array<T, Lanes> gathered_sums(const T* value, const Code* code, Offset count, const T* x) {
    if constexpr (is_complex<T> || std::endian::native != std::endian::little) {
        std::array<T, Lanes> sums{};
        for (Offset k = 0; k < count; k += Lanes) {
            for (int l = 0; l < Lanes; ++l) sums[l] += value[k + l] * x[code[k + l]];
        }
        return sums;
    } else {
        using Two [[gnu::vector_size(2 * sizeof(T))]] = T;
        Two sums[Lanes / 2] = {};
        for (Offset k = 0; k < count; k += Lanes) {
            for (int l = 0; l < Lanes; l += 2) {
                std::conditional_t<sizeof(Code) == 2, std::uint32_t, std::uint64_t> codes;
                Two values;
                std::memcpy(&codes, code + k + l, sizeof codes);
                std::memcpy(&values, value + k + l, sizeof values);
                sums[l / 2] += values * Two{x[std::make_unsigned_t<Code>(codes)], x[codes >> 8 * sizeof(Code)]};
            }
        }
        std::array<T, Lanes> result;
        for (int l = 0; l < Lanes; ++l) result[l] = sums[l / 2][l % 2];
        return result;
    }
}

template <class Layout, class T>
KRYLITE_HOT void multiply_tile(const Layout& layout, Index first, Index count, const T* x, T* __restrict y) {
    if constexpr (requires { layout.multiply_tile(first, count, x, y); }) {
        layout.multiply_tile(first, count, x, y);
    } else {
        for (Index slot = first; slot < first + count; ++slot) {
            T sum = 0;
            layout.for_entries(slot, [&](T value, Index j) { sum += value * x[j]; });
            y[layout.row_in(slot) - first] = sum;
        }
    }
}

template <class Layout, class T>
void run_rows(Device& device, const Layout& layout, const RowJob<T>& job, RowEffort effort) {
    const TileProduct<T> product = [](const void* erased, Index first, Index count, const T* x, T* y) {
        multiply_tile(*static_cast<const Layout*>(erased), first, count, x, y);
    };
    run_tiles(device, &layout, product, job, effort.entries);
}

}  // namespace krylite::on_cpu
