// Included by sparse/formats/row_engine.hpp. On the CPU a layout multiplies a tile, and the engine finishes it from
// cache.
#pragma once

#include "sparse/cpu/gathered_sums.hpp"

namespace krylite::on_cpu {

template <class T>
using TileProduct = void (*)(const void* layout, Index first, Index count, const T* x, T* y);

template <class T>
void run_tiles(const Device& device, const void* layout, TileProduct<T> product, const RowProduct<T>& job,
               Offset entries);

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
void run_rows(const Device& device, const Layout& layout, const RowProduct<T>& job, Offset entries,
              int /*block_threads*/) {
    const TileProduct<T> product = [](const void* erased, Index first, Index count, const T* x, T* y) {
        multiply_tile(*static_cast<const Layout*>(erased), first, count, x, y);
    };
    run_tiles(device, &layout, product, job, entries);
}

}  // namespace krylite::on_cpu
