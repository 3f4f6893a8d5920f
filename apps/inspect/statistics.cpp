#include "apps/inspect/statistics.hpp"

#include <algorithm>
#include <bit>

#include "core/host_arrays.hpp"
#include "io/matrix/assemble.hpp"
#include "sparse/node_size.hpp"

namespace krylite::app {
namespace {

constexpr double tolerance = 1e-12;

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
    found.block_size = node_size_of(a.rows, a.columns, a.row_start, a.column);
    return found;
}

template Statistics statistics_of(const CsrView<double>&);
template Statistics statistics_of(const CsrView<ComplexDouble>&);

}  // namespace krylite::app
