#include "sparse/block_csr.hpp"

#include "sparse/algebra/row_sort.hpp"
#include "sparse/algebra/transpose.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// The first block from `least` on in which a row of the node has an entry, or -1.
KRYLITE_ON_DEVICE Index next_block(const PatternView& a, Index node, int height, int width, Index least) {
    Index next = a.columns;
    for (Index i = node * height; i < (node + 1) * height && next >= (least + 1) * Offset{width}; ++i) {
        const Offset k = first_not_below(a.column, a.begin(i), a.end(i), least * width);
        if (k < a.end(i)) next = lesser(next, a.column[k]);
    }
    return next < a.columns ? next / width : -1;
}

/// Whether each block is full, so that the first row of a node tells all. Most assemblers leave them so.
bool has_full_blocks(const Device& device, const Pattern& matrix, int height, int width) {
    const PatternView a = matrix.pattern();
    const int lanes = is_gpu ? lanes_for(matrix.mean_length(), 4) : 1;
    const double misfits = device.sum(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        const Index top = i - i % height;
        const Index length = a.length(i);
        if (length != a.length(top) || length % width != 0) return 1.0;
        const Index* own = a.column + a.begin(i);
        const Index* model = a.column + a.begin(top);
        bool fits = true;
        for (Index k = Index(thread % lanes) * width; k < length; k += lanes * width) {
            // Columns ascend, so the ends of a block decide it.
            fits = fits && own[k] == model[k] && own[k] % width == 0 && own[k + width - 1] == own[k] + width - 1;
        }
        return fits ? 0.0 : 1.0;
    });
    return misfits == 0;
}

// The part of a block that one thread sums in its registers. On a GPU its neighbours take the next columns, and then
// the next blocks of the row, so a warp walks along the same rows of A and B.
constexpr int tile_height = 6;
constexpr int tile_width = is_gpu ? 1 : 6;

/// The tile of block ij of C = A B, in row i, that begins at (top, left).
template <class T>
KRYLITE_ON_DEVICE void multiply_tile(const BlockView<T>& a, const BlockView<T>& b, const BlockView<T>& c, Index i,
                                     Offset ij, int top, int left) {
    const int height = lesser(tile_height, c.height - top);
    const int width = lesser(tile_width, c.width - left);
    const Index j = c.column[ij];
    T sum[tile_width][tile_height] = {};
    for (Offset ik = a.begin(i), end = a.end(i); ik < end; ++ik) {
        const Offset kj = b.find(load(a.column + ik), j);
        if (kj < 0) continue;
        const T* from_a = &a.at(ik, top, 0);
        const T* from_b = &b.at(kj, 0, left);
        for (int m = 0; m < a.width; ++m) {
            T column[tile_height];
            KRYLITE_UNROLL(tile_height)
            for (int r = 0; r < tile_height; ++r) column[r] = r < height ? load(from_a + m * a.height + r) : T(0);
            KRYLITE_UNROLL(tile_width)
            for (int s = 0; s < tile_width; ++s) {
                const T factor = s < width ? load(from_b + s * b.height + m) : T(0);
                KRYLITE_UNROLL(tile_height)
                for (int r = 0; r < tile_height; ++r) sum[s][r] += column[r] * factor;
            }
        }
    }
    KRYLITE_UNROLL((tile_width * tile_height))
    for (int e = 0; e < tile_width * tile_height; ++e) {
        const int r = e % tile_height;
        const int s = e / tile_height;
        if (r < height && s < width) c.at(ij, top + r, left + s) = sum[s][r];
    }
}

}  // namespace

Pattern block_pattern_of(const Device& device, const Pattern& matrix, int height, int width) {
    if (height == 1 && width == 1) return matrix;
    const PatternView a = matrix.pattern();
    const bool is_full = has_full_blocks(device, matrix, height, width);
    const Starts starts = starts_of(device, a.rows / height, [=] KRYLITE_FN(Index node) {
        if (is_full) return a.length(node * height) / width;
        Index count = 0;
        for (Index j = next_block(a, node, height, width, 0); j >= 0; j = next_block(a, node, height, width, j + 1))
            ++count;
        return count;
    });
    Pattern blocks{a.rows / height, a.columns / width, starts.start, device.array<Index>(starts.total)};
    const Offset* start = starts.start.data();
    Index* column = blocks.column.data();
    device.for_each(blocks.rows, [=] KRYLITE_FN(Index node) {
        Index j = -1;
        for (Offset k = start[node]; k < start[node + 1]; ++k) {
            j = is_full ? a.column[a.begin(node * height) + (k - start[node]) * width] / width
                        : next_block(a, node, height, width, j + 1);
            column[k] = j;
        }
    });
    return blocks;
}

template <class T>
BlockCsr<T> blocks_of(const Device& device, const DeviceCsr<T>& matrix, const Pattern& blocks, const Index* place) {
    const int height = blocks.rows > 0 ? matrix.rows / blocks.rows : 1;
    const int width = blocks.columns > 0 ? matrix.columns / blocks.columns : 1;
    BlockCsr<T> result{blocks, height, width, device.zeros<T>(blocks.nonzeros() * height * width)};
    const MatrixView<T> a = matrix.view();
    const BlockView<T> b = result.view();
    for_each_nonzero(device, matrix, [=] KRYLITE_FN(Index i, Offset k) {
        const Index j = a.column[k];
        const Index row = place != nullptr ? place[i / height] : i / height;
        const Index column = place != nullptr ? place[j / width] : j / width;
        b.at(first_not_below(b.column, b.begin(row), b.end(row), column), i % height, j % width) = a.value[k];
    });
    return result;
}

template <class T>
DeviceCsr<T> entries_of(const Device& device, const BlockCsr<T>& matrix) {
    const BlockView<T> b = matrix.view();
    const Index rows = b.rows * b.height;
    const Array<Offset> starts = tabulate<Offset>(device, Offset{rows} + 1, [=] KRYLITE_FN(Offset i) {
        const auto node = Index(i / b.height);
        return (b.begin(node) * b.height + (i < rows ? i % b.height * b.length(node) : 0)) * b.width;
    });
    DeviceCsr<T> result{{rows, b.columns * b.width, starts, device.array<Index>(matrix.value.size())},
                        device.array<T>(matrix.value.size())};
    const Offset* start = starts.data();
    Index* column = result.column.data();
    T* value = result.value.data();
    for_each_nonzero(device, result, [=] KRYLITE_FN(Index i, Offset k) {
        const auto along = Index(k - start[i]);
        const Offset block = b.begin(i / b.height) + along / b.width;
        column[k] = b.column[block] * b.width + along % b.width;
        value[k] = b.at(block, i % b.height, along % b.width);
    });
    return result;
}

template <class T>
BlockCsr<T> adjoint_of(const Device& device, const BlockCsr<T>& matrix) {
    const TransposedPattern pattern = transpose_pattern(device, matrix);
    const BlockView<T> a = matrix.view();
    const Offset* source = pattern.source.data();
    const int size = a.height * a.width;
    const Array<T> value = tabulate<T>(device, matrix.value.size(), [=] KRYLITE_FN(Offset e) {
        const auto within = int(e % size);
        return conjugate(a.at(source[e / size], within / a.width, within % a.width));
    });
    return {pattern, a.width, a.height, value};
}

// Each block of the product looks for its own terms. Most searches fail, but they cost less than adding each term into
// memory would.
template <class T>
BlockCsr<T> multiply_blocks(const Device& device, const BlockCsr<T>& left, const BlockCsr<T>& right,
                            const Pattern& product) {
    BlockCsr<T> result{product, left.height, right.width,
                       device.array<T>(product.nonzeros() * left.height * right.width)};
    const BlockView<T> a = left.view();
    const BlockView<T> b = right.view();
    const BlockView<T> c = result.view();
    const int tiles = divide_up(c.width, tile_width);
    device.for_each(product.nonzeros() * tiles, [=] KRYLITE_FN(Offset thread) {
        const Offset ij = thread / tiles;
        const Index i = c.row_of(ij);
        for (int top = 0; top < c.height; top += tile_height)
            multiply_tile(a, b, c, i, ij, top, int(thread % tiles) * tile_width);
    });
    return result;
}

KRYLITE_INSTANTIATE(blocks_of)
KRYLITE_INSTANTIATE(entries_of)
KRYLITE_INSTANTIATE(adjoint_of)
KRYLITE_INSTANTIATE(multiply_blocks)

}  // namespace krylite::KRYLITE_DEVICE
