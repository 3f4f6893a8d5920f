#include "sparse/analysis.hpp"

#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "sparse/bfloat16.hpp"
#include "sparse/node_size.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

struct RowExtremes {
    double largest, inverse_of_smallest, zero_row, zero_diagonal, negative, positive, lower, upper, off_diagonal_weight,
        length, sum, inverse_of_link;
};

struct Checksums {
    double low, high;
};

/// Each entry above the diagonal adds a hash of its place and value, and each below takes its mirror's away. That is
/// one pass with no search. The chance that it errs is 2^-48, and would cost no more than a poor choice of method.
template <class T>
bool is_exactly_hermitian(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    const int lanes = is_gpu ? lanes_for(matrix.mean_length(), 4) : 1;
    const auto sums = device.sum<Checksums>(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        Offset low = 0, high = 0;
        for (Offset k = a.begin(i) + thread % lanes, end = a.end(i); k < end; k += lanes) {
            const Index j = a.column[k];
            const T value = (j < i ? conjugate(a.value[k]) : a.value[k]) + T(0);  // the sum turns -0 into 0
            std::uint64_t hash = std::uint64_t(lesser(i, j)) << 32 | greater(i, j);
            std::uint64_t parts[(sizeof(T) + 7) / 8] = {};
            memcpy(parts, &value, sizeof value);
            for (const std::uint64_t part : parts) hash = scramble(hash * 0x9E3779B97F4A7C15ULL ^ part);
            const int sign = j == i ? imaginary_part(value) != 0 : value == T(0) ? 0 : j < i ? -1 : 1;
            low += sign * Index(hash & 0xffffff);
            high += sign * Index(hash >> 40);
        }
        return Checksums{double(low), double(high)};
    });
    return sums.low == 0 && sums.high == 0;
}

/// Looks at one entry of a sampled row, and strikes out what it shows to be untrue of the row.
template <class T>
KRYLITE_ON_DEVICE SampledEntry examine(const MatrixView<T>& a, SampledRow& row, Index place) {
    constexpr Index near = 256;
    const Index i = row.row;
    const Index j = a.column[a.begin(i) + place];
    const T value = a.value[a.begin(i) + place];
    if (j < a.rows && a.length(j) > 1) {
        const Offset mirror = a.find(j, i);
        if (mirror < 0) row.mutual = false;
        if (!((mirror < 0 ? T(0) : a.value[mirror]) == value)) row.mirrored = false;
    }
    const Offset nearest = i > 0 ? a.from_column(i - 1, j - near) : 0;
    const bool is_near = i > 0 && nearest < a.end(i - 1) && a.column[nearest] - j <= near;
    for (int lag = 1; lag <= lesser(i, SampledRow::lags); ++lag) {
        if (a.length(i - lag) != row.length) continue;
        const Offset k = a.begin(i - lag) + place;
        if (a.column[k] != j - lag) row.same_shape[lag - 1] = false;
        if (a.column[k] != j - lag || !(a.value[k] == value)) row.same_values[lag - 1] = false;
    }
    return {j, is_near, is_bfloat16(j == i ? T(0) : value)};
}

}  // namespace

Index longest_row_of(const Device& device, const Pattern& pattern) {
    const PatternView a = pattern.pattern();
    return Index(device.largest(a.rows, [=] KRYLITE_FN(Index i) { return double(a.length(i)); }));
}

template <class T>
Profile profile_of(const Device& device, const DeviceCsr<T>& matrix, Index most_rows) {
    constexpr Index width = Profile::most_columns;
    const MatrixView<T> a = matrix.view();
    const Index count = lesser(a.rows, most_rows);
    const Array<SampledRow> rows = tabulate<SampledRow>(device, count, [=] KRYLITE_FN(Index k) {
        const Index i = sampled_row(k, count, a.rows);
        SampledRow row{.row = i, .length = a.length(i), .mutual = a.rows == a.columns, .mirrored = a.rows == a.columns};
        for (int lag = 1; lag <= SampledRow::lags; ++lag) {
            row.same_shape[lag - 1] = i >= lag && a.length(i - lag) == row.length;
            row.same_values[lag - 1] = row.same_shape[lag - 1];
        }
        return row;
    });
    SampledRow* sample = rows.data();
    const Array<SampledEntry> entries = tabulate<SampledEntry>(device, count * width, [=] KRYLITE_FN(Index e) {
        return e % width < sample[e / width].length ? examine(a, sample[e / width], e % width) : SampledEntry{};
    });
    return {.rows = a.rows,
            .columns = a.columns,
            .nonzeros = matrix.nonzeros(),
            .longest_row = longest_row_of(device, matrix),
            .value_bytes = sizeof(T),
            .on_gpu = is_gpu,
            .sample = device.download(sample, count),
            .sample_entries = device.download(entries.data(), entries.size())};
}

template <class T>
Array<T> diagonal_of(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    return tabulate<T>(device, a.rows, [=] KRYLITE_FN(Index i) { return a.at(i, i); });
}

template <class T>
int block_size_of(const Device& device, const DeviceCsr<T>& matrix) {
    return node_size_of(profile_of(device, matrix));
}

template <class T>
RowSizes row_sizes_of(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    const Array<double> sizes = device.array<double>(a.rows);
    double* of_row = sizes.data();
    const auto own = device.largest<RowExtremes>(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            double size = 0, lower = 0, upper = 0;
            double largest_lower = 0, largest_upper = 0;
            T diagonal = 0, sum = 0;
            for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
                const double entry = magnitude(a.value[k]);
                size = greater(size, entry);
                lower += a.column[k] < i ? entry : 0;
                upper += a.column[k] > i ? entry : 0;
                largest_lower = greater(largest_lower, a.column[k] < i ? entry : 0);
                largest_upper = greater(largest_upper, a.column[k] > i ? entry : 0);
                sum += a.value[k];
                if (a.column[k] == i) diagonal = a.value[k];
            }
            const double link = lesser(i > 0 ? largest_lower : size, i + 1 < a.rows ? largest_upper : size);
            const bool is_imaginary = real_part(diagonal) == 0 && !(diagonal == T(0));
            of_row[i] = size;
            return RowExtremes{
                .largest = size,
                .inverse_of_smallest = size > 0 ? 1 / size : 0,
                .zero_row = double(size == 0),
                .zero_diagonal = double(diagonal == T(0)),
                .negative = double(real_part(diagonal) < 0 || is_imaginary),
                .positive = double(real_part(diagonal) > 0 || is_imaginary),
                .lower = lower,
                .upper = upper,
                .off_diagonal_weight = diagonal == T(0) ? DBL_MAX : (lower + upper) / magnitude(diagonal),
                .length = double(a.length(i)),
                .sum = size > 0 ? magnitude(sum) / size : 0,
                .inverse_of_link = link > 0 ? size / link : DBL_MAX};
        },
        matrix.walk());
    const RowExtremes found = allreduce(device.ranks, own, Ranks::Merge::largest);
    const double smallest = found.largest > 0 ? 1 / found.inverse_of_smallest : 0;
    return {.of_row = sizes,
            .largest = found.largest,
            .smallest = smallest,
            .has_zero_row = found.zero_row > 0,
            .has_zero_diagonal = found.zero_diagonal > 0,
            .diagonal_sign = found.negative == 0 ? 1 : -int(found.positive == 0),
            .is_triangular = (found.lower > 0) != (found.upper > 0) && device.ranks == nullptr,
            .off_diagonal_weight = found.off_diagonal_weight,
            .longest_row = Index(found.length),
            .largest_sum = found.sum,
            .weakest_chain_link = found.inverse_of_link > 0 ? 1 / found.inverse_of_link : 0};
}

template <class T>
std::optional<Asymmetry<T>> find_asymmetry(const Device& device, const DeviceCsr<T>& matrix, const RowSizes& sizes,
                                           double tolerance) {
    const MatrixView<T> a = matrix.view();
    const double* size = sizes.of_row.data();
    const auto first_unequal = [=] KRYLITE_FN(Index i) {
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            const Index j = a.column[k];
            const T mirror = a.at(j, i);
            const double gap = magnitude(a.value[k] - conjugate(mirror));
            if (breaks_symmetry(gap, tolerance, size, i, j)) return Asymmetry<T>{i, j, a.value[k], mirror};
        }
        return Asymmetry<T>{-1, -1, T(0), T(0)};
    };
    const auto is_unequal = [=] KRYLITE_FN(Index i) { return first_unequal(i).row >= 0; };
    // Most matrices that are not symmetric show it at once.
    constexpr Index glance = is_gpu ? 4096 : 64;
    auto row = find_first(device, lesser(a.rows, glance), is_unequal);
    if (!row && a.rows > glance && !is_exactly_hermitian(device, matrix))
        row = find_first(device, a.rows, is_unequal, 2 * matrix.walk());
    if (!row) return std::nullopt;
    const Index i = *row;
    return device.read(tabulate<Asymmetry<T>>(device, 1, [=] KRYLITE_FN(int) { return first_unequal(i); }).data());
}

KRYLITE_INSTANTIATE(profile_of)
KRYLITE_INSTANTIATE(block_size_of)
KRYLITE_INSTANTIATE(row_sizes_of)
KRYLITE_INSTANTIATE(diagonal_of)
KRYLITE_INSTANTIATE(find_asymmetry)

}  // namespace krylite::KRYLITE_DEVICE
