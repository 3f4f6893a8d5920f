// DIA with a table of values: one byte a row names one of up to 256 distinct rows.
#include "sparse/diagonals.hpp"
#include "sparse/repeats.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T, int Full = 1>
struct TableLayout : DiagonalLayout<T> {
    static constexpr int tiles_per_block = 8;
    static constexpr int full_blocks_per_multiprocessor = Full;
    using DiagonalLayout<T>::DiagonalLayout;

    const std::uint8_t* kind = nullptr;
    const T* table = nullptr;
    T commonest[most_diagonals] = {};  ///< kind 0 once more: on a GPU these are constants, and cost no load
    Index ahead = 0, reach = 0;

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit visit) const {
        const int own = load(kind + row);
        const T* values = table + own * this->count;
        this->walk(row, [&](int d) { return own == 0 ? commonest[d] : load(values + d); }, visit);
    }
    /// Only one load in a row misses the cache, which is too few to keep the memory busy.
    KRYLITE_ON_DEVICE void look_ahead(Index row, const T* x) const {
        if (ahead == 0) return;
        prefetch(x + lesser<unsigned>(unsigned(row) + ahead + reach, this->columns - 1));
        prefetch(kind + lesser<unsigned>(unsigned(row) + ahead, this->rows - 1));
    }
    KRYLITE_ON_DEVICE void multiply_tile(Index first, Index count, const T* x, T* __restrict y) const {
        multiply_runs(*this, first, count, x, y, [&](Index start, Index length, T* __restrict part) {
            const T* values = table + kind[start] * this->count;
            this->sweep_tile(start, length, [&](int d, Offset) { return values[d]; }, x, part);
        });
    }
};

}  // namespace

template <int Full, class T>
Stored<T> store_dia_table_as(Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const MatrixView<T> a = matrix.view();
    TableLayout<T, Full> layout(matrix, plan.diagonals);
    const RowKinds kinds = kinds_of(device, hashes_of_rows(device, matrix, layout.count), 256);
    const Index* kind = kinds.kind.data();
    const Index* example = kinds.example.data();
    const Array<std::uint8_t> bytes = tabulate<std::uint8_t>(device, a.rows, [=] KRYLITE_FN(Index i) { return kind[i]; });
    const Array<T> table = tabulate<T>(device, kinds.example.size() * layout.count, [=] KRYLITE_FN(Offset e) {
        const Index i = example[e / layout.count];
        const Offset j = Offset{i} + layout.offset[e % layout.count];
        return j < a.columns ? a.at(i, Index(j)) : T(0);
    });
    layout.kind = bytes.data();
    layout.table = table.data();
    layout.reach = layout.count > 0 ? greater(0, plan.diagonals.back()) : 0;
    layout.ahead = device.tune & 32 ? 0 : device.tune & 64 ? 1 << 20 : 512;
    std::ranges::copy(device.download(table.data(), layout.count), layout.commonest);

    auto remainder = misfits_of(device, matrix, layout, plan);
    if (!remainder) return nullptr;
    auto stored = std::make_unique<RowMatrix<TableLayout<T, Full>>>(device, layout, Offset{a.rows} * layout.count, *remainder, bytes, table);
    stored->block_threads = plan.block_threads;
    return stored;
}

template <class T>
Stored<T> store_dia_table(Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    if constexpr (std::is_same_v<T, double>) if (device.tune & 16) return store_dia_table_as<2>(device, matrix, plan);
    return store_dia_table_as<1>(device, matrix, plan);
}

KRYLITE_INSTANTIATE_FORMAT(store_dia_table)

}  // namespace krylite::KRYLITE_DEVICE
