#include "sparse/formats/coo.hpp"

namespace krylite::on_cpu {

template <class T>
void Coo<T>::multiply(const Device& device, const T* x, T* y) const {
    if (device.stop_mask.closed()) return;
    const Chunks chunks{row.size()};
    const Index* rows = row.data();
    const Index* columns = column.data();
    const T* values = value.data();
    // A chunk takes the rows that start in it.
    chunks.run(chunks.total, [&](int chunk) {
        Offset k = chunks.begin(chunk);
        while (k > 0 && k < chunks.end(chunk) && rows[k] == rows[k - 1]) ++k;
        while (k < chunks.end(chunk)) {
            const Index i = rows[k];
            T sum = 0;
            for (; k < chunks.total && rows[k] == i; ++k) sum += values[k] * x[columns[k]];
            y[i] = sum;
        }
    });
}

KRYLITE_INSTANTIATE_CLASS(Coo)

}  // namespace krylite::on_cpu
