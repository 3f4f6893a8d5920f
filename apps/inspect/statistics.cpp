#include "apps/inspect/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "core/host_arrays.hpp"
#include "io/matrix/assemble.hpp"

namespace krylite::app {
namespace {

constexpr double tolerance = 1e-12;
constexpr int largest_block = 8;
constexpr Index no_index = std::numeric_limits<Index>::max();

template <class T>
void measure_rows(const CsrView<T>& a, Statistics& found) {
    Index shortest = a.columns, longest = 0, lower = 0, upper = 0;
    Index bins[32] = {};
#pragma omp parallel for reduction(min : shortest) reduction(max : longest, lower, upper) reduction(+ : bins)
    for (Index row = 0; row < a.rows; ++row) {
        const auto length = Index(a.row_start[row + 1] - a.row_start[row]);
        shortest = std::min(shortest, length);
        longest = std::max(longest, length);
        ++bins[std::bit_width(unsigned(length))];
        if (length == 0) continue;
        lower = std::max(lower, row - a.column[a.row_start[row]]);
        upper = std::max(upper, a.column[a.row_start[row + 1] - 1] - row);
    }
    found.shortest_row = std::min(shortest, longest);
    found.longest_row = longest;
    found.lower_bandwidth = lower;
    found.upper_bandwidth = upper;
    for (int bin = 0; bin < 32; ++bin) {
        const Offset end = Offset{1} << bin;
        const LengthBin lengths{Index(end / 2), Index(end - 1), bins[bin]};
        if (lengths.longest >= shortest && lengths.shortest <= longest) found.histogram.push_back(lengths);
    }
}

template <class T>
const T* find_entry(const CsrView<T>& a, Index row, Index column) {
    const Index* end = a.column + a.row_start[row + 1];
    const Index* at = std::lower_bound(a.column + a.row_start[row], end, column);
    return at != end && *at == column ? a.value + (at - a.column) : nullptr;
}

/// The square root of each row's largest magnitude. The solver's test of symmetry has the same scale.
template <class T>
std::vector<double> row_scales(const CsrView<T>& a) {
    std::vector<double> scales = large_array<double>(a.rows);
#pragma omp parallel for schedule(dynamic, 1024)
    for (Index row = 0; row < a.rows; ++row) {
        double largest = 0;
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k)
            largest = std::max(largest, std::abs(a.value[k]));
        scales[row] = std::sqrt(largest);
    }
    return scales;
}

template <class T>
SymmetryFindings symmetry_of(const CsrView<T>& a) {
    if (a.rows != a.columns) return {};
    const std::vector<double> scales = row_scales(a);
    bool pattern = true, exact = true, nearly = true, hermitian = true;
#pragma omp parallel for schedule(dynamic, 1024) reduction(&& : pattern, exact, nearly, hermitian)
    for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1] && (pattern || nearly || hermitian); ++k) {
            const T* stored = find_entry(a, a.column[k], row);
            const T mirror = stored != nullptr ? *stored : T(0);
            const double slack = tolerance * scales[row] * scales[a.column[k]];
            pattern = pattern && stored != nullptr;
            exact = exact && a.value[k] == mirror;
            nearly = nearly && std::abs(a.value[k] - mirror) <= slack;
            hermitian = hermitian && std::abs(a.value[k] - io::mirrored(mirror, io::Symmetry::hermitian)) <= slack;
        }
    }
    return {pattern, exact, nearly, hermitian};
}

template <class T>
Dominance dominance_of(const CsrView<T>& a) {
    Index weak = 0, strict = 0, zero = 0;
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : weak, strict, zero)
    for (Index row = 0; row < a.rows; ++row) {
        double diagonal = 0, others = 0;
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
            (a.column[k] == row ? diagonal : others) += std::abs(a.value[k]);
        }
        // Rounding must not tip a row that sums to zero.
        const bool balanced = std::abs(diagonal - others) <= tolerance * diagonal;
        weak += Index(diagonal > 0 && (balanced || diagonal > others));
        strict += Index(!balanced && diagonal > others);
        zero += Index(diagonal == 0 && row < a.columns);
    }
    return {weak, strict, zero};
}

/// The blocks that hold entries, among the `size` rows whose starts are given.
Offset blocks_in(const Offset* row_start, const Index* column, int size) {
    std::array<Offset, largest_block> next{};
    std::copy_n(row_start, size, next.begin());
    Offset blocks = 0;
    for (Index passed = 0;; ++blocks) {
        Index least = no_index;
        for (int i = 0; i < size; ++i) {
            while (next[i] < row_start[i + 1] && column[next[i]] < passed) ++next[i];
            if (next[i] < row_start[i + 1]) least = std::min(least, column[next[i]]);
        }
        if (least == no_index) return blocks;
        passed = (least / size + 1) * size;
    }
}

template <class T>
int block_size_of(const CsrView<T>& a) {
    const auto nonzeros = double(a.row_start[a.rows]);
    for (int size = largest_block; size > 1 && nonzeros > 0; --size) {
        if (a.rows % size != 0 || a.columns % size != 0) continue;
        Offset blocks = 0;
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : blocks)
        for (Index row = 0; row < a.rows; row += size) blocks += blocks_in(a.row_start + row, a.column, size);
        if (nonzeros >= 0.9 * double(blocks) * size * size) return size;
    }
    return 1;
}

}  // namespace

template <class T>
Statistics statistics_of(const CsrView<T>& a) {
    Statistics found{
        .rows = a.rows, .columns = a.columns, .nonzeros = a.row_start[a.rows], .complex = is_std_complex<T>};
    measure_rows(a, found);
    const auto nonzeros = double(found.nonzeros);
    const double places = double(a.rows) * a.columns;
    found.compression_ratio = places * sizeof(T) / csr_bytes<T>(a.rows + 1.0, nonzeros);
    if (nonzeros > 0) {
        found.fill_ratio = nonzeros / places;
        found.mean_row = nonzeros / a.rows;
        found.imbalance = found.longest_row / found.mean_row;
    }
    found.symmetry = symmetry_of(a);
    found.dominance = dominance_of(a);
    found.block_size = block_size_of(a);
    return found;
}

template Statistics statistics_of(const CsrView<double>&);
template Statistics statistics_of(const CsrView<ComplexDouble>&);

}  // namespace krylite::app
