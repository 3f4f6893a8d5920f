// DIA with a table of values: one byte a row names one of up to 256 distinct rows.
#include "sparse/formats/diagonals.hpp"
#include "sparse/formats/repeats.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T, bool Few>
struct TableLayout : DiagonalLayout<T, Few> {
    static constexpr int resident_blocks = Few ? 8 : 4;
    static constexpr int tiles_per_block = Few ? 2 : 1;
    static constexpr int tiles_with_dots = 2 * tiles_per_block;
    using DiagonalLayout<T, Few>::DiagonalLayout;

    const std::uint8_t* kind = nullptr;
    const T* table = nullptr;
    int width = int(round_up(greater(this->count, 1), this->batch));

    [[nodiscard]] KRYLITE_ON_DEVICE const T* values_of(Index row) const {
        return table + load(kind + row) * (Few ? few_diagonals : width);
    }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        const T* values = values_of(row);
        this->for_batches(row, [&](int first, const auto& column) { visit_batch(visit, values + first, column); });
    }
    KRYLITE_ON_DEVICE void multiply_tile(Index first, Index count, const T* x, T* __restrict y) const {
        multiply_runs(*this, first, count, x, y, [&](Index start, Index length, T* __restrict part) {
            const T* values = values_of(start);
            this->sweep_tile(start, length, [&](int d, Offset) { return values[d]; }, x, part);
        });
    }
};

template <class Layout, class T>
void fill_table(const Device& device, const Layout& layout, const MatrixView<T>& a, const Index* example,
                const Array<T>& table) {
    T* value = table.data();
    device.for_each(table.size(), [=] KRYLITE_FN(Offset e) {
        const Index i = example[e / layout.width];
        const Offset j = Offset{i} + layout.offset[e % layout.width];
        value[e] = e % layout.width < layout.count && j < a.columns ? a.at(i, Index(j)) : T(0);
    });
}

template <bool Few, class T>
Stored<T> store_table_as(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const MatrixView<T> a = matrix.view();
    TableLayout<T, Few> layout(matrix, plan.diagonals);
    const RowKinds kinds = kinds_of(device, hashes_of_rows(device, matrix, layout.count), 256);
    const Index* kind = kinds.kind.data();
    const Array<std::uint8_t> bytes =
        tabulate<std::uint8_t>(device, a.rows, [=] KRYLITE_FN(Index i) { return kind[i]; });
    const Array<T> table = device.array<T>(kinds.example.size() * layout.width);
    layout.kind = bytes.data();
    layout.table = table.data();

    const auto fill = [layout, examples = kinds.example, table](const Device& device, const DeviceCsr<T>& fresh) {
        fill_table(device, layout, fresh.view(), examples.data(), table);
    };
    return store_if_it_fits(device, matrix, layout, plan, Offset{a.rows} * layout.count, fill, bytes, table);
}

}  // namespace

template <class T>
Stored<T> store_dia_table(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    return plan.diagonals.size() <= few_diagonals ? store_table_as<true>(device, a, plan)
                                                  : store_table_as<false>(device, a, plan);
}

KRYLITE_INSTANTIATE(store_dia_table)

}  // namespace krylite::KRYLITE_DEVICE
