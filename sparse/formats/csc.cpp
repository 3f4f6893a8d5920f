// CSC. Each column scatters its products to places of their own, and rows then add them: no atomics, so the bits
// repeat.
#include "core/algorithms.hpp"
#include "sparse/algebra/transpose.hpp"
#include "sparse/formats/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct CscMatrix : StoredMatrix<T> {
    DeviceCsr<T> by_column;
    Array<Offset> place, row_start;
    Array<T> products;

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const MatrixView<T> a = by_column.view();
        const Offset* to = place.data();
        const Offset* start = row_start.data();
        T* product = products.data();
        const int lanes = is_gpu ? lanes_for(by_column.mean_length(), 2) : 1;
        for (int c = 0; c < x.shape.columns; ++c) {
            device.for_each(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
                const auto j = Index(thread / lanes);
                for (Offset k = a.begin(j) + thread % lanes; k < a.end(j); k += lanes)
                    product[to[k]] = a.value[k] * x[{j, c}];
            });
            device.for_each(
                y.shape.rows,
                [=] KRYLITE_FN(Index i) {
                    T sum = 0;
                    for (Offset k = start[i]; k < start[i + 1]; ++k) sum += product[k];
                    y[{i, c}] = sum;
                },
                double(products.bytes()) / greater(1, y.shape.rows));
        }
    }
    [[nodiscard]] DeviceCsr<T> to_csr(const Device& device) const override { return transpose(device, by_column); }
};

}  // namespace

template <class T>
Stored<T> store_csc(const Device& device, const DeviceCsr<T>& a, const StoragePlan& /*plan*/) {
    const TransposedPattern pattern = transpose_pattern(device, a);
    auto stored = std::make_unique<CscMatrix<T>>();
    stored->by_column = transpose_values(device, pattern, a.value.data(), false);
    stored->place = pattern.source;
    stored->row_start = a.row_start;
    stored->products = device.array<T>(a.nonzeros());
    stored->bytes = stored->by_column.bytes() + pattern.source.bytes() + a.row_start.bytes();
    return stored;
}

KRYLITE_INSTANTIATE(store_csc)

}  // namespace krylite::KRYLITE_DEVICE
