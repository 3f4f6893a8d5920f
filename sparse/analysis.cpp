#include "sparse/analysis.hpp"

#include "core/algorithms.hpp"
#include "core/hash.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

struct RowExtremes {
    double largest, inverse_of_smallest, zero_row, diagonal_not_positive;
};

/// One row from each of `count` equal stretches, at a scrambled place so that no grid's period can hide from it.
KRYLITE_INLINE Index sampled_row(Index k, Index count, Index rows) {
    const Offset first = Offset{k} * rows / count;
    return Index(first + scramble(k) % ((Offset{k} + 1) * rows / count - first));
}

}  // namespace

template <class T>
Profile profile_of(Device& device, const DeviceCsr<T>& matrix) {
    constexpr Index width = Profile::most_columns;
    const MatrixView<T> a = matrix.view();
    const Index count = lesser(a.rows, Profile::most_rows);
    const Array<SampledRow> rows = tabulate<SampledRow>(device, count, [=] KRYLITE_FN(Index k) {
        const Index i = sampled_row(k, count, a.rows);
        return SampledRow{i, a.length(i), a.rows == a.columns};
    });
    SampledRow* sample = rows.data();
    const Array<Index> columns = tabulate<Index>(device, count * width, [=] KRYLITE_FN(Index e) {
        SampledRow& row = sample[e / width];
        if (e % width >= row.length) return Index{0};
        const Offset k = a.begin(row.row) + e % width;
        const Index j = a.column[k];
        if (j < a.rows && a.length(j) > 1 && !(a.at(j, row.row) == a.value[k])) row.mirrored = false;
        return j;
    });
    const double longest = device.largest(a.rows, [=] KRYLITE_FN(Index i) { return double(a.length(i)); });
    return {a.rows,
            a.columns,
            matrix.nonzeros(),
            Index(longest),
            sizeof(T),
            is_gpu,
            device.download(sample, count),
            device.download(columns.data(), columns.size())};
}

template <class T>
Array<T> diagonal_of(Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    return tabulate<T>(device, a.rows, [=] KRYLITE_FN(Index i) { return a.at(i, i); });
}

template <class T>
RowSizes row_sizes_of(Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    const Array<double> sizes = device.array<double>(a.rows);
    double* of_row = sizes.data();
    const auto found = device.largest<RowExtremes>(a.rows, [=] KRYLITE_FN(Index i) {
        double size = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) size = greater(size, magnitude(a.value[k]));
        of_row[i] = size;
        return RowExtremes{size, size > 0 ? 1 / size : 0, size > 0 ? 0.0 : 1.0, real_part(a.at(i, i)) > 0 ? 0.0 : 1.0};
    });
    const double smallest = found.largest > 0 ? 1 / found.inverse_of_smallest : 0;
    return {sizes, found.largest, smallest, found.zero_row > 0, found.diagonal_not_positive == 0};
}

template <class T>
std::optional<Asymmetry<T>> find_asymmetry(Device& device, const DeviceCsr<T>& matrix, const RowSizes& sizes) {
    const MatrixView<T> a = matrix.view();
    const double* size = sizes.of_row.data();
    const auto first_unequal = [=] KRYLITE_FN(Index i) {
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            const Index j = a.column[k];
            const T mirror = a.at(j, i);
            const double gap = magnitude(a.value[k] - conjugate(mirror));
            if (gap > 0 && gap > 1e-12 * std::sqrt(size[i]) * std::sqrt(size[j])) {
                return Asymmetry<T>{i, j, a.value[k], mirror};
            }
        }
        return Asymmetry<T>{-1, -1, T(0), T(0)};
    };
    const auto row = find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return first_unequal(i).row >= 0; });
    if (!row) return std::nullopt;
    const Index i = *row;
    return device.read(tabulate<Asymmetry<T>>(device, 1, [=] KRYLITE_FN(int) { return first_unequal(i); }).data());
}

#define INSTANTIATE(T)                                         \
    template Profile profile_of(Device&, const DeviceCsr<T>&); \
    template Array<T> diagonal_of(Device&, const DeviceCsr<T>&);
KRYLITE_FOR_SCALARS(INSTANTIATE)
#define INSTANTIATE_DOUBLE(T)                                     \
    template RowSizes row_sizes_of(Device&, const DeviceCsr<T>&); \
    template std::optional<Asymmetry<T>> find_asymmetry(Device&, const DeviceCsr<T>&, const RowSizes&);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE_DOUBLE)

}  // namespace krylite::KRYLITE_DEVICE
