#include "apps/inspect/statistics.hpp"

#include <algorithm>
#include <bit>

#include "core/host_arrays.hpp"
#include "io/matrix/assemble.hpp"
#include "sparse/analysis.hpp"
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

/// The solver stops at the first entry that is not Hermitian. This applies its test to each kind of symmetry at once.
template <class T>
SymmetryFindings symmetry_of(const CsrView<T>& a) {
    if (a.rows != a.columns) return {};
    const on_cpu::PatternView places{a.rows, a.columns, a.row_start, a.column};
    std::vector<double> sizes = large_array<double>(a.rows);
#pragma omp parallel for schedule(dynamic, 1024)
    for (Index i = 0; i < a.rows; ++i) {
        for (Offset k = places.begin(i); k < places.end(i); ++k) sizes[i] = std::max(sizes[i], std::abs(a.value[k]));
    }
    bool pattern = true, exact = true, nearly = true, hermitian = true;
#pragma omp parallel for schedule(dynamic, 1024) reduction(&& : pattern, exact, nearly, hermitian)
    for (Index i = 0; i < a.rows; ++i) {
        for (Offset k = places.begin(i); k < places.end(i) && (pattern || nearly || hermitian); ++k) {
            const auto is_near = [&](T other) {
                return !on_cpu::breaks_symmetry(std::abs(a.value[k] - other), tolerance, sizes.data(), i, a.column[k]);
            };
            const Offset place = places.find(a.column[k], i);
            const T mirror = place >= 0 ? a.value[place] : T(0);
            pattern = pattern && place >= 0;
            exact = exact && a.value[k] == mirror;
            nearly = nearly && is_near(mirror);
            hermitian = hermitian && is_near(io::mirrored(mirror, io::Symmetry::hermitian));
        }
    }
    return {.pattern = pattern, .exact = exact, .nearly = nearly, .hermitian = hermitian};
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
