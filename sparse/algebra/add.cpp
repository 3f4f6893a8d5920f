#include "sparse/algebra/add.hpp"

#include "sparse/algebra/row_sort.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
bool equal(const Device& device, const Array<T>& a, const Array<T>& b) {
    const T* left = a.data();
    const T* right = b.data();
    if (a.size() != b.size()) return false;
    return left == right || !find_first(device, a.size(), [=] KRYLITE_FN(Offset k) { return left[k] != right[k]; });
}

/// For each position in B, how many entries before it A lacks.
Starts count_extras(const Device& device, const Pattern& a, const Pattern& b) {
    const PatternView left = a.pattern();
    const Index* column = b.column.data();
    const Array<Offset> before = device.zeros<Offset>(b.nonzeros() + 1);
    Offset* extra = before.data();
    for_each_nonzero(device, b, [=] KRYLITE_FN(Index i, Offset k) { extra[k] = left.find(i, column[k]) < 0 ? 1 : 0; });
    return {before, device.scan(extra, b.nonzeros())};
}

/// An entry's place in the sum is the number of A's entries before it, and of those that only B has.
template <class T>
DeviceCsr<T> merge(const Device& device, T alpha, const DeviceCsr<T>& left, T beta, const DeviceCsr<T>& right) {
    const MatrixView<T> a = left.view();
    const MatrixView<T> b = right.view();
    const Starts extras = count_extras(device, left, right);
    const Offset* extra = extras.start.data();
    const Offset nonzeros = left.nonzeros() + extras.total;
    const Array<Offset> start = tabulate<Offset>(
        device, Offset{a.rows} + 1, [=] KRYLITE_FN(Offset i) { return a.row_start[i] + extra[b.row_start[i]]; });
    DeviceCsr<T> sum{{a.rows, a.columns, start, device.array<Index>(nonzeros)}, device.array<T>(nonzeros)};
    Index* column = sum.column.data();
    T* value = sum.value.data();
    for_each_nonzero(device, left, [=] KRYLITE_FN(Index i, Offset k) {
        const Index j = a.column[k];
        const Offset in_b = b.from_column(i, j);
        const bool shared = in_b < b.end(i) && b.column[in_b] == j;
        column[k + extra[in_b]] = j;
        value[k + extra[in_b]] = alpha * a.value[k] + (shared ? beta * b.value[in_b] : T(0));
    });
    for_each_nonzero(device, right, [=] KRYLITE_FN(Index i, Offset k) {
        if (extra[k + 1] == extra[k]) return;
        const Offset to = a.from_column(i, b.column[k]) + extra[k];
        column[to] = b.column[k];
        value[to] = beta * b.value[k];
    });
    return sum;
}

}  // namespace

bool same_pattern(const Device& device, const Pattern& a, const Pattern& b) {
    return a.columns == b.columns && equal(device, a.row_start, b.row_start) && equal(device, a.column, b.column);
}

template <class T>
DeviceCsr<T> add(const Device& device, T alpha, const DeviceCsr<T>& a, T beta, const DeviceCsr<T>& b) {
    if (!same_pattern(device, a, b)) return merge(device, alpha, a, beta, b);
    const T* left = a.value.data();
    const T* right = b.value.data();
    const Array<T> sums =
        tabulate<T>(device, a.nonzeros(), [=] KRYLITE_FN(Offset k) { return alpha * left[k] + beta * right[k]; });
    return {static_cast<const Pattern&>(a), sums};
}

KRYLITE_INSTANTIATE(add)

}  // namespace krylite::KRYLITE_DEVICE
