// Gustavson's method: each thread builds whole rows, with one marker for each column.
#include "sparse/multiply.hpp"

#include <omp.h>

#include <algorithm>

namespace krylite::on_cpu {

namespace {

/// Calls visit(row, markers) for each row of A that has entries. Each thread's markers start as -1.
template <class Visit>
void with_markers(Device& device, const Pattern& a, const Pattern& b, Visit visit) {
    // Clearing the markers must not outweigh the work itself.
    const Offset affordable = 1 + 8 * (a.nonzeros() + b.nonzeros()) / greater(b.columns, 1);
    const Offset threads = lesser<Offset>(omp_get_max_threads(), affordable);
    const Chunks chunks{a.nonzeros(), greater(Chunks::grain, divide_up(a.nonzeros(), threads))};
    const Offset stride = stride_for(b.columns);
    const Array<Index> markers = device.array<Index>(chunks.count * stride);
    chunks.run(Offset(double(a.nonzeros()) * (1 + b.mean_length())), [&](int chunk) {
        Index* marker = markers.data() + chunk * stride;
        std::fill_n(marker, b.columns, -1);
        const PatternView rows = a.pattern();
        const Index last = first_not_below(rows.row_start, 0, a.rows, chunks.end(chunk));
        for (Index i = first_not_below(rows.row_start, 0, a.rows, chunks.begin(chunk)); i < last; ++i) {
            if (rows.length(i) > 0) visit(i, marker);
        }
    });
}

/// Calls visit(position in A, position in B) for each term of row i.
template <class Visit>
KRYLITE_INLINE void for_each_term(const PatternView a, const PatternView b, Index i, Visit visit) {
    for (Offset ik = a.begin(i), a_end = a.end(i); ik < a_end; ++ik) {
        const Index k = a.column[ik];
        for (Offset kj = b.begin(k), b_end = b.end(k); kj < b_end; ++kj) visit(ik, kj);
    }
}

}  // namespace

Pattern multiply_patterns(Device& device, const Pattern& a, const Pattern& b) {
    const PatternView left = a.pattern();
    const PatternView right = b.pattern();
    Pattern product{a.rows, b.columns, device.zeros<Offset>(Offset{a.rows} + 1), {}};
    Offset* start = product.row_start.data();
    with_markers(device, a, b, [=](Index i, Index* last_row) {
        Offset length = 0;
        for_each_term(left, right, i,
                      [&](Offset, Offset kj) { length += std::exchange(last_row[right.column[kj]], i) != i ? 1 : 0; });
        start[i] = length;
    });
    product.column = device.array<Index>(device.scan(start, a.rows));
    Index* column = product.column.data();
    with_markers(device, a, b, [=](Index i, Index* last_row) {
        Index* next = column + start[i];
        for_each_term(left, right, i, [&](Offset, Offset kj) {
            const Index j = right.column[kj];
            if (std::exchange(last_row[j], i) != i) *next++ = j;
        });
        std::sort(column + start[i], next);
    });
    return product;
}

template <class T>
DeviceCsr<T> multiply_values(Device& device, const DeviceCsr<T>& a, const DeviceCsr<T>& b, const Pattern& product) {
    DeviceCsr<T> result{product, device.array<T>(product.nonzeros())};
    const MatrixView<T> left = a.view();
    const MatrixView<T> right = b.view();
    const PatternView c = product.pattern();
    T* value = result.value.data();
    with_markers(device, a, b, [=](Index i, Index* place) {
        T* sum = value + c.begin(i);
        for (Index k = 0, length = c.length(i); k < length; ++k) {
            place[c.column[c.begin(i) + k]] = k;
            sum[k] = T(0);
        }
        for_each_term(left, right, i,
                      [&](Offset ik, Offset kj) { sum[place[right.column[kj]]] += left.value[ik] * right.value[kj]; });
    });
    return result;
}

#define INSTANTIATE(T) \
    template DeviceCsr<T> multiply_values(Device&, const DeviceCsr<T>&, const DeviceCsr<T>&, const Pattern&);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_cpu
