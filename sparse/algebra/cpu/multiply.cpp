// Gustavson's method: each thread builds whole rows, with one marker for each column.
#include "sparse/algebra/multiply.hpp"

#include <omp.h>

#include <algorithm>

#include "sparse/algebra/cpu/short_sort.hpp"

namespace krylite::on_cpu {

namespace {

/// Calls visit(row, markers) for each row of A that has entries. Each thread's markers start as -1.
template <class Visit>
void with_markers(const Device& device, const Pattern& a, const Pattern& b, Visit visit) {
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

/// Calls visit(position in A, position in M or -1, row of B) for each row of B that row i takes.
template <class Visit>
KRYLITE_INLINE void for_each_row(const PatternView a, const PatternView m, Index i, Visit visit) {
    for (Offset ik = a.begin(i), a_end = a.end(i); ik < a_end; ++ik) {
        const Index k = a.column[ik];
        if (m.row_start == nullptr) {
            visit(ik, -1, k);
        } else {
            for (Offset kl = m.begin(k), m_end = m.end(k); kl < m_end; ++kl) visit(ik, kl, m.column[kl]);
        }
    }
}

/// Calls visit(column, whether it is new to the row) for each term of row i.
template <class Visit>
KRYLITE_INLINE void for_each_column(const PatternView a, const PatternView m, const PatternView b, Index i,
                                    Index* last_row, Visit visit) {
    for_each_row(a, m, i, [&](Offset, Offset, Index k) {
        for (Offset kj = b.begin(k), end = b.end(k); kj < end; ++kj)
            visit(b.column[kj], std::exchange(last_row[b.column[kj]], i) != i);
    });
}

KRYLITE_HOT void list_columns(const PatternView a, const PatternView m, const PatternView b, Index i, Index* last_row,
                              Index* first, Index* last) {
    Index* next = first;
    // A column that is not new is written over by the next, which saves a branch.
    for_each_column(a, m, b, i, last_row, [&](Index j, bool is_new) {
        if (next < last) *next = j;
        next += int(is_new);
    });
    sort_distinct(first, last - first);
}

}  // namespace

Pattern multiply_patterns(const Device& device, const Pattern& a, const Pattern& b, const Pattern* between) {
    const PatternView left = a.pattern();
    const PatternView middle = between != nullptr ? between->pattern() : PatternView{};
    const PatternView right = b.pattern();
    Pattern product{a.rows, b.columns, device.zeros<Offset>(Offset{a.rows} + 1), {}};
    Offset* start = product.row_start.data();
    with_markers(device, a, b, [=](Index i, Index* last_row) {
        Offset length = 0;
        for_each_column(left, middle, right, i, last_row, [&](Index, bool is_new) { length += is_new ? 1 : 0; });
        start[i] = length;
    });
    product.column = device.array<Index>(device.scan(start, a.rows));
    Index* column = product.column.data();
    with_markers(device, a, b, [=](Index i, Index* last_row) {
        list_columns(left, middle, right, i, last_row, column + start[i], column + start[i + 1]);
    });
    return product;
}

template <class T>
DeviceCsr<T> multiply_values(const Device& device, const DeviceCsr<T>& a, const DeviceCsr<T>& b, const Pattern& product,
                             const DeviceCsr<T>* between) {
    DeviceCsr<T> result{product, device.array<T>(product.nonzeros())};
    const MatrixView<T> left = a.view();
    const MatrixView<T> middle = between != nullptr ? between->view() : MatrixView<T>{};
    const MatrixView<T> right = b.view();
    const PatternView c = product.pattern();
    T* value = result.value.data();
    with_markers(device, a, b, [=](Index i, Index* place) {
        T* sum = value + c.begin(i);
        for (Index k = 0, length = c.length(i); k < length; ++k) {
            place[c.column[c.begin(i) + k]] = k;
            sum[k] = T(0);
        }
        for_each_row(left, middle, i, [&](Offset ik, Offset kl, Index k) {
            const T factor = kl < 0 ? left.value[ik] : left.value[ik] * middle.value[kl];
            for (Offset kj = right.begin(k), end = right.end(k); kj < end; ++kj)
                sum[place[right.column[kj]]] += factor * right.value[kj];
        });
    });
    return result;
}

KRYLITE_INSTANTIATE(multiply_values)

}  // namespace krylite::on_cpu
