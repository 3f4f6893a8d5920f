#include "sparse/formats/coo.hpp"

#include "core/algorithms.hpp"
#include "sparse/formats/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct CooMatrix : StoredMatrix<T> {
    Index rows = 0, columns = 0;
    Coo<T> entries;

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = 0; });
        for (int c = 0; c < x.shape.columns; ++c) entries.multiply(device, x.column(c), y.column(c));
    }
    [[nodiscard]] DeviceCsr<T> to_csr(const Device& device) const override {
        const Index* row = entries.row.data();
        const Offset count = entries.row.size();
        const Array<Offset> starts = tabulate<Offset>(device, Offset{rows} + 1, [=] KRYLITE_FN(Offset i) {
            return first_not_below(row, Offset{0}, count, Index(i));
        });
        return {{rows, columns, starts, entries.column}, entries.value};
    }
};

}  // namespace

template <class T>
Stored<T> store_coo(const Device& device, const DeviceCsr<T>& a, const StoragePlan& /*plan*/) {
    auto stored = std::make_unique<CooMatrix<T>>();
    stored->rows = a.rows;
    stored->columns = a.columns;
    stored->entries = {device, rows_of_entries(device, a), a.column, a.value};
    stored->bytes = stored->entries.bytes();
    return stored;
}

KRYLITE_INSTANTIATE(store_coo)

template <class T>
std::optional<Remainder<T>> remainder_of(const Device& device, const DeviceCsr<T>& matrix, const Array<Index>& from,
                                         bool replaces, double most_share) {
    const MatrixView<T> a = matrix.view();
    const Index* first = from.data();
    if (!find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return first[i] >= 0; })) return Remainder<T>{};
    const Starts tails =
        starts_of(device, a.rows, [=] KRYLITE_FN(Index i) { return first[i] < 0 ? 0 : a.length(i) - first[i]; });
    if (double(tails.total) > most_share * double(matrix.nonzeros())) return std::nullopt;

    const Pattern pattern{a.rows, a.columns, tails.start, device.array<Index>(tails.total)};
    const Coo<T> entries(device, rows_of_entries(device, pattern), pattern.column, device.array<T>(tails.total));
    const Offset* start = tails.start.data();
    const Index* row = entries.row.data();
    Index* column = entries.column.data();
    T* value = entries.value.data();
    device.for_each(tails.total, [=] KRYLITE_FN(Offset k) {
        const Offset source = a.end(row[k]) - (start[row[k] + 1] - k);
        column[k] = a.column[source];
        value[k] = a.value[source];
    });
    const Array<unsigned> marks = tabulate<unsigned>(device, divide_up(a.rows, 32), [=] KRYLITE_FN(Index word) {
        unsigned bits = 0;
        for (int b = 0; b < lesser(32, a.rows - 32 * word); ++b) bits |= (first[32 * word + b] >= 0 ? 1U : 0U) << b;
        return bits;
    });
    return Remainder<T>{entries, marks, device.block<T>({a.rows}), replaces};
}

template <class T>
void Remainder<T>::update_values(const Device& device, const DeviceCsr<T>& matrix) const {
    const MatrixView<T> a = matrix.view();
    const Index* row = entries.row.data();
    const Index* column = entries.column.data();
    T* value = entries.value.data();
    device.for_each(entries.row.size(), [=] KRYLITE_FN(Offset k) { value[k] = a.at(row[k], column[k]); });
}

template <class T>
void Remainder<T>::absorb(const Device& device, const Diagonal<T>& scale) const {
    const Index* column = entries.column.data();
    T* value = entries.value.data();
    device.for_each(entries.row.size(), [=] KRYLITE_FN(Offset k) { value[k] *= scale[{column[k], 0}]; });
}

KRYLITE_INSTANTIATE_CLASS(Remainder)
KRYLITE_INSTANTIATE(remainder_of)

}  // namespace krylite::KRYLITE_DEVICE
