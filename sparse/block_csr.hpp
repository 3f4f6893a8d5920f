// A sparse matrix of dense blocks, for set-up work on systems: one search or one index then serves a whole block.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct BlockView : PatternView {
    int height, width;
    T* value;

    /// Entry (r, c) of the block at position k. Blocks lie by columns, so a thread for each row reads in step.
    [[nodiscard]] KRYLITE_INLINE T& at(Offset k, int r, int c) const { return value[(k * width + c) * height + r]; }
};

/// Its pattern is that of the blocks. Copies share the arrays.
template <class T>
struct BlockCsr : Pattern {
    int height = 1, width = 1;
    Array<T> value;

    [[nodiscard]] BlockView<T> view() const { return {pattern(), height, width, value.data()}; }
};

/// The blocks in which a matrix has entries. Their size must divide its own.
Pattern block_pattern_of(const Device& device, const Pattern& matrix, int height, int width);

/// `blocks` is that pattern, with node k renumbered as place[k] if that is given.
template <class T>
BlockCsr<T> blocks_of(const Device& device, const DeviceCsr<T>& matrix, const Pattern& blocks,
                      const Index* place = nullptr);

/// The way back, which keeps the zeros within blocks.
template <class T>
DeviceCsr<T> entries_of(const Device& device, const BlockCsr<T>& matrix);

/// The conjugate transpose.
template <class T>
BlockCsr<T> adjoint_of(const Device& device, const BlockCsr<T>& matrix);

/// A B on `product`, which `multiply_patterns` made of their patterns.
template <class T>
BlockCsr<T> multiply_blocks(const Device& device, const BlockCsr<T>& left, const BlockCsr<T>& right,
                            const Pattern& product);

}  // namespace krylite::KRYLITE_DEVICE
