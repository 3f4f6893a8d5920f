// BSR: one index for each square block. On a GPU, block rows are interleaved in slices of 32, so that a thread for
// each row reads in step with its neighbours. On the CPU a slice is one block row, which is plain BSR.
#include "core/error.hpp"
#include "sparse/formats/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int slice_nodes = is_gpu ? 32 : 1;

/// `Size` is the block size, or 0 where it is known only at run time.
template <class T, int Size>
struct BsrLayout : RowLayout<T> {
    int run_time_size;
    const Offset* slice_start;  ///< in blocks
    Index* first_column;
    T* value;

    [[nodiscard]] KRYLITE_INLINE int size() const { return Size > 0 ? Size : run_time_size; }

    /// Calls visit(first column, first value) for each block of the row. Its next values are `slice_nodes * size`
    /// apart.
    template <class Visit>
    KRYLITE_ON_DEVICE void for_blocks(Index row, Visit&& visit) const {
        const Index slice = row / (slice_nodes * size());
        const Index place = row - slice * slice_nodes * size();
        const Offset start = load(slice_start + slice);
        const auto count = int(load(slice_start + slice + 1) - start);
        Index* columns = first_column + start + place / size();
        T* values = value + start * size() * size() + place;
        KRYLITE_UNROLL(3)
        for (int k = 0; k < count; k += slice_nodes) visit(columns + k, values + Offset{k} * size() * size());
    }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        for_blocks(row, [&](const Index* column, const T* values) {
            const Index j = load(column);
            KRYLITE_UNROLL((Size > 0 ? Size : 2))
            for (int c = 0; c < size(); ++c) visit(load_once(values + c * slice_nodes * size()), j + c);
        });
    }

#ifndef __CUDACC__
    /// The products of all the rows of one node.
    KRYLITE_INLINE auto multiply_node(Index top, const T* x) const {
        if constexpr (Size == 3 && !is_complex<T>) {
            // Each column of a block is one load, whose fourth number goes unused.
            using Four [[gnu::vector_size(4 * sizeof(T))]] = T;
            Four sums[3] = {};
            for_blocks(top, [&](const Index* column, const T* values) {
                for (int c = 0; c < 3; ++c) {
                    Four part;
                    memcpy(&part, values + 3 * c, sizeof part);
                    sums[c] += part * x[*column + c];
                }
            });
            sums[0] += sums[1] + sums[2];
            return std::array<T, 3>{sums[0][0], sums[0][1], sums[0][2]};
        } else {
            std::array<T, most_block_size> sum{};
            for_blocks(top, [&](const Index* column, const T* values) {
                for (int r = 0; r < size(); ++r) {
                    T part = values[r] * x[*column];
                    for (int c = 1; c < size(); ++c) part += values[c * size() + r] * x[*column + c];
                    sum[r] += part;
                }
            });
            return sum;
        }
    }
    KRYLITE_INLINE void multiply_tile(Index first, Index count, const T* x, T* __restrict y) const {
        for (Index top = first / size() * size(); top < first + count; top += size()) {
            const auto sum = multiply_node(top, x);
            for (int r = 0; r < size(); ++r) {
                if (top + r >= first && top + r < first + count) y[top + r - first] = sum[r];
            }
        }
    }
#endif
};

/// Merges the rows of one node. Rows longer than `width` go to the remainder, and count as empty here.
class BlockColumns {
public:
    KRYLITE_ON_DEVICE BlockColumns(const PatternView& a, Index node, int size, Index width)
        : column_(a.column), size_(size) {
        KRYLITE_UNROLL(most_block_size)
        for (int r = 0; r < most_block_size; ++r) {
            const bool counts = r < size && node < a.rows / size && a.length(node * size + r) <= width;
            next_[r] = counts ? a.begin(node * size + r) : 0;
            end_[r] = counts ? a.end(node * size + r) : 0;
        }
    }

    /// The first column of the next block, or -1.
    KRYLITE_ON_DEVICE Index take() {
        Index least = INT32_MAX;
        KRYLITE_UNROLL(most_block_size)
        for (int r = 0; r < most_block_size; ++r) least = next_[r] < end_[r] ? lesser(least, column_[next_[r]]) : least;
        if (least == INT32_MAX) return -1;
        least -= least % size_;
        KRYLITE_UNROLL(most_block_size)
        for (int r = 0; r < most_block_size; ++r) {
            while (next_[r] < end_[r] && column_[next_[r]] < least + size_) ++next_[r];
        }
        return least;
    }

private:
    const Index* column_;
    int size_;
    Offset next_[most_block_size], end_[most_block_size];
};

Starts count_blocks(const Device& device, const Pattern& pattern, int size, Index width) {
    const PatternView a = pattern.pattern();
    const Index slices = divide_up(a.rows / size, slice_nodes);
    const Array<Index> counts = tabulate<Index>(
        device, slices * slice_nodes,
        [=] KRYLITE_FN(Index node) {
            Index count = 0;
            for (BlockColumns blocks(a, node, size, width); blocks.take() >= 0;) ++count;
            return count;
        },
        pattern.mean_length() * size * 2);
    const Index* count = counts.data();
    return starts_of(device, slices, [=] KRYLITE_FN(Index s) {
        Index most = 0;
        for (int k = 0; k < slice_nodes; ++k) most = greater(most, count[s * slice_nodes + k]);
        return most * slice_nodes;
    });
}

Array<Index> list_blocks(const Device& device, const Pattern& pattern, int size, Index width, const Starts& starts) {
    const PatternView a = pattern.pattern();
    Array<Index> columns = device.array<Index>(starts.total);
    Index* column = columns.data();
    const Offset* start = starts.start.data();
    device.for_each(
        a.rows / size,
        [=] KRYLITE_FN(Index node) {
            BlockColumns blocks(a, node, size, width);
            Index j = 0;  // padding repeats the last block, which is in cache
            for (Offset k = start[node / slice_nodes] + node % slice_nodes; k < start[node / slice_nodes + 1];
                 k += slice_nodes) {
                j = greater(j, blocks.take());
                column[k] = j;
            }
        },
        pattern.mean_length() * size * 2);
    return columns;
}

template <class Layout, class T>
void fill_values(const Device& device, const Layout& bsr, const DeviceCsr<T>& matrix, Index width) {
    const MatrixView<T> a = matrix.view();
    device.for_each(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            Offset k = a.begin(i);
            const Offset end = a.length(i) <= width ? a.end(i) : k;
            bsr.for_blocks(i, [&](const Index* column, T* block) {
                for (int c = 0, j = *column; c < bsr.size(); ++c, ++j) {
                    block[c * slice_nodes * bsr.size()] = k < end && a.column[k] == j ? a.value[k++] : T(0);
                }
            });
        },
        matrix.walk());
}

template <int Size, class T>
Stored<T> store_bsr_as(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const MatrixView<T> a = matrix.view();
    const int size = plan.block_size;
    const Index width = plan.width;
    const Starts starts = count_blocks(device, matrix, size, width);
    const Offset places = starts.total * size * size;
    if (double(places) > plan.most_places) return nullptr;
    device.require(double(places) * sizeof(T), "BSR, with its padding (try storage.format=auto),");
    const Array<Index> columns = list_blocks(device, matrix, size, width, starts);
    const Array<T> values = device.array<T>(places + 1);  // the CPU reads one beyond
    device.fill_bytes(values.data() + places, 0, sizeof(T));
    const BsrLayout<T, Size> bsr{{a.rows, a.columns}, size, starts.start.data(), columns.data(), values.data()};

    const Array<Index> too_long = tabulate<Index>(
        device, a.rows, [=] KRYLITE_FN(Index i) { return a.length(i) <= width ? Remainder<T>::none : 0; });
    auto remainder = remainder_of(device, matrix, too_long, true, plan.irregular_share);
    if (!remainder) return nullptr;
    auto stored =
        std::make_unique<RowMatrix<BsrLayout<T, Size>>>(bsr, places, *remainder, starts.start, columns, values);
    stored->fill_values = [bsr, width](const Device& device, const DeviceCsr<T>& fresh) {
        fill_values(device, bsr, fresh, width);
    };
    stored->fill_values(device, matrix);
    return stored;
}

}  // namespace

template <class T>
Stored<T> store_bsr(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    if (a.rows % plan.block_size != 0 || a.columns % plan.block_size != 0) {
        throw bad_input("storage.block_size {} does not divide the size of the matrix, {} x {}", plan.block_size,
                        a.rows, a.columns);
    }
    return plan.block_size == 3 ? store_bsr_as<3>(device, a, plan) : store_bsr_as<0>(device, a, plan);
}

KRYLITE_INSTANTIATE(store_bsr)

}  // namespace krylite::KRYLITE_DEVICE
