// Dense: every entry, and no indices.
#include "sparse/formats/dense.hpp"

#include "sparse/formats/storage.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct DenseMatrix : StoredMatrix<T> {
    Index rows = 0, columns = 0;
    Array<T> values;

    void apply(const Device& device, Input<T> x, Vectors<T> y) override { multiply_dense(device, values.data(), x, y); }
    [[nodiscard]] DeviceCsr<T> to_csr(const Device& device) const override {
        const T* value = values.data();
        const Offset width = columns;
        return collect_rows<T>(device, rows, columns, [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
            writer.begin(i);
            for (Index j = 0; j < width; ++j) writer.add(value[i * width + j], j);
        });
    }
};

}  // namespace

template <class T>
Stored<T> store_dense(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& /*plan*/) {
    const MatrixView<T> a = matrix.view();
    device.require(double(a.rows) * a.columns * sizeof(T), "the dense format (try storage.format=auto)");
    prepare_dense(device);
    auto stored = std::make_unique<DenseMatrix<T>>();
    stored->rows = a.rows;
    stored->columns = a.columns;
    stored->places = Offset{a.rows} * a.columns;
    stored->values = device.zeros<T>(stored->places);
    stored->bytes = stored->values.bytes();
    T* value = stored->values.data();
    constexpr int lanes = is_gpu ? 32 : 1;
    device.for_each(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        for (Offset k = a.begin(i) + thread % lanes; k < a.end(i); k += lanes)
            value[Offset{i} * a.columns + a.column[k]] = a.value[k];
    });
    return stored;
}

KRYLITE_INSTANTIATE(store_dense)

}  // namespace krylite::KRYLITE_DEVICE
