// A rounded singular matrix and a weak reaction both leave small row sums. What tells them apart is that rounding
// errors cancel over a region, or else lie within the last digits of the entries, and a reaction does neither.
#include "solvers/floating.hpp"

#include "sparse/algebra/transpose.hpp"
#include "sparse/formats/storage.hpp"
#include "sparse/ordering/regions.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// What six digits can leave of a row's sum, as a share of its magnitudes.
constexpr double largest_imbalance = 1e-5;
constexpr int fewest_digits = 5, most_digits = 9;

template <class T>
KRYLITE_ON_DEVICE bool nearly_sums_to_zero(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i) {
    const RowTotal<T> total = row_total(a, off_diagonal, i);
    return magnitude(total.sum) <= largest_imbalance * total.magnitudes;
}

struct Decimal {
    int digits;         ///< more than `most_digits` if it needs more
    double last_place;  ///< the value of a 1 in the last digit
};

KRYLITE_ON_DEVICE Decimal decimal_of(double value) {
    if (value == 0) return {0, 0};
    Decimal decimal{1, std::pow(10.0, std::floor(std::log10(std::fabs(value))))};
    for (; decimal.digits <= most_digits; ++decimal.digits) {
        const double units = value / decimal.last_place;
        if (std::fabs(units - std::rint(units)) <= 1e-14 * std::fabs(units)) break;
        decimal.last_place /= 10;
    }
    return decimal;
}

/// How far from its true value a row's sum can be, if its entries were printed with few digits. An entry with fewer
/// digits than the others, such as the -1 beside 4.00001, was not rounded.
template <class T>
KRYLITE_ON_DEVICE double decimal_rounding(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i) {
    int digits = 0;
    double rounding = 0;
    for_row_values(a, off_diagonal, i, [&](T value) {
        const Decimal decimal = decimal_of(real_part(value));
        if (decimal.digits > digits) rounding = 0;
        digits = greater(digits, decimal.digits);
        if (decimal.digits == digits) rounding += decimal.last_place / 2;
    });
    return digits >= fewest_digits && digits <= most_digits ? rounding : 0;
}

/// The same if its entries were in single precision.
template <class T>
KRYLITE_ON_DEVICE double single_rounding(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i) {
    bool is_single_row = true;
    double rounding = 0;
    for_row_values(a, off_diagonal, i, [&](T value) {
        is_single_row = is_single_row && T(Narrow<T>(value)) == value;
        int exponent = 0;
        const double leading_bits = std::frexp(real_part(value), &exponent) * 0x1p19;
        if (leading_bits != std::rint(leading_bits)) rounding += FLT_EPSILON * magnitude(value);
    });
    return is_single_row ? rounding : 0;
}

/// Sums over the rows of a region, in units of the matrix's largest entry.
struct Balance {
    double net;        ///< of the row sums, each with the sign that it has beside its diagonal
    double gross;      ///< of their magnitudes
    double squares;    ///< of their squares
    double explained;  ///< of as much of each as the rounding of its entries can explain

    [[nodiscard]] KRYLITE_INLINE bool is_rounding() const {
        const double cancelled = lesser(gross / 2, 4 * std::sqrt(squares));
        return std::fabs(net) <= greater(1.01 * explained, cancelled);
    }
};

template <class T>
KRYLITE_ON_DEVICE Balance balance_of(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i, double unit) {
    const RowTotal<T> total = row_total(a, off_diagonal, i);
    const double size = magnitude(total.sum);
    const bool opposes_diagonal = (real_part(total.sum) < 0) != (real_part(a.at(i, i)) < 0);
    // Assembly leaves errors of some units in the last place. Only those that look like a reaction are in doubt.
    double rounding = (opposes_diagonal ? 50 : 3) * epsilon<T> * total.magnitudes;
    if (size > rounding) rounding += greater(decimal_rounding(a, off_diagonal, i), single_rounding(a, off_diagonal, i));
    const double scaled = size / unit;
    return {opposes_diagonal ? -scaled : scaled, scaled, scaled * scaled, lesser(size, rounding) / unit};
}

/// The lowest row of a floating region sums to zero and has no lower neighbour. Most matrices have no such row.
template <class T>
bool may_float(const Device& device, const MatrixView<T>& a) {
    const auto may_be_lowest = [=] KRYLITE_FN(Index i) {
        for (Offset k = a.begin(i); k < a.end(i) && a.column[k] < i; ++k) {
            if (!(a.value[k] == T(0))) return false;
        }
        return nearly_sums_to_zero(a, {}, i);
    };
    return find_first(device, a.rows, may_be_lowest).has_value();
}

/// A column of ones for each region whose lowest row is chosen.
template <class T, class IsChosen>
DeviceCsr<T> indicators(const Device& device, const Array<Index>& regions, IsChosen is_chosen) {
    const auto rows = Index(regions.size());
    const Index* region = regions.data();
    const Starts chosen = starts_of(device, rows, [=] KRYLITE_FN(Index i) { return region[i] == i && is_chosen(i); });
    const Offset* number = chosen.start.data();
    return collect_rows<T>(device, rows, Index(chosen.total), [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
        writer.begin(i);
        if (is_chosen(region[i])) writer.add(T(1), Index(number[region[i]]));
    });
}

template <class T>
double largest_entry(const Device& device, const DeviceCsr<T>& a) {
    const T* value = a.value.data();
    const double own = device.largest(a.nonzeros(), [=] KRYLITE_FN(Offset k) { return magnitude(value[k]); });
    return greater(DBL_MIN, allreduce(device.ranks, own, Ranks::Merge::largest));
}

/// Sets is_held[lowest row] for each of the candidates whose row sums are more than rounding.
template <class T>
void hold_unbalanced(const Device& device, const DeviceCsr<T>& matrix, const DeviceCsr<double>& candidates,
                     Index* is_held) {
    const MatrixView<T> a = matrix.view();
    const double unit = largest_entry(device, matrix);
    constexpr int terms = Terms<Balance>::count;
    const Block<double> of_rows = device.block<double>({a.rows, terms});
    const Block<double> of_regions = device.block<double>({candidates.columns, terms});
    const Vectors<double> of_row = of_rows.view;
    const Vectors<double> of_region = of_regions.view;
    const PatternView candidate = candidates.pattern();
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        if (candidate.length(i) == 0) return;
        const auto balance = Terms<Balance>::of(balance_of(a, {}, i, unit));
        for (int t = 0; t < terms; ++t) of_row[{i, t}] = balance.term[t];
    });
    const DeviceCsr<double> members = transpose(device, candidates, false);
    const Stored<double> summation = store_in_place(device, members);
    for (int t = 0; t < terms; ++t) summation->apply(device, of_row.slice(t, 1), of_region.slice(t, 1));
    const PatternView rows = members.pattern();
    device.for_each(candidates.columns, [=] KRYLITE_FN(Index region) {
        Terms<Balance> balance{};
        for (int t = 0; t < terms; ++t) balance.term[t] = of_region[{region, t}];
        if (!balance.sums().is_rounding()) is_held[rows.column[rows.begin(region)]] = 1;
    });
}

template <class T>
DeviceCsr<T> constants_on_regions(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    if (!may_float(device, a)) return {};
    const Array<Index> regions =
        regions_of(device, matrix, [=] KRYLITE_FN(Index, Offset k) { return !(a.value[k] == T(0)); });
    const Array<Index> flags = device.zeros<Index>(a.rows);
    const Index* region = regions.data();
    Index* is_held = flags.data();
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        if (!nearly_sums_to_zero(a, {}, i)) post(is_held + region[i], 1);
    });
    const auto is_free = [=] KRYLITE_FN(Index lowest) { return is_held[lowest] == 0; };
    const DeviceCsr<double> candidates = indicators<double>(device, regions, is_free);
    if (candidates.columns == 0) return {};
    hold_unbalanced(device, matrix, candidates, is_held);

    DeviceCsr<T> basis = indicators<T>(device, regions, is_free);
    if (basis.columns == 0) return {};
    const Pattern members = transpose_pattern(device, basis);
    const PatternView of_region = members.pattern();
    const Index* column = basis.column.data();
    T* value = basis.value.data();
    device.for_each(basis.nonzeros(),
                    [=] KRYLITE_FN(Offset k) { value[k] = 1 / std::sqrt(double(of_region.length(column[k]))); });
    return basis;
}

template <class T>
DeviceCsr<T> constant_over_ranks(const Device& device, const DeviceCsr<T>& matrix,
                                 const OffDiagonalBlock<T>& off_diagonal) {
    const MatrixView<T> a = matrix.view();
    const MatrixView<T> outer = off_diagonal.entries.view();
    const auto held = find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return !nearly_sums_to_zero(a, outer, i); });
    if (on_any(device.ranks, held.has_value()) || off_diagonal.halo->global_rows() == 0) return {};
    const double unit = largest_entry(device, matrix);
    const auto own = device.sum<Balance>(a.rows, [=] KRYLITE_FN(Index i) { return balance_of(a, outer, i, unit); });
    if (!allreduce(device.ranks, own).is_rounding()) return {};
    const double entry = 1 / std::sqrt(double(off_diagonal.halo->global_rows()));
    return collect_rows<T>(device, a.rows, 1, [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
        writer.begin(i);
        writer.add(T(entry), 0);
    });
}

}  // namespace

template <class T>
FloatingRegions<T> floating_regions(const Device& device, const DeviceCsr<T>& matrix,
                                    const OffDiagonalBlock<T>& off_diagonal) {
    const DeviceCsr<T> constants =
        off_diagonal ? constant_over_ranks(device, matrix, off_diagonal) : constants_on_regions(device, matrix);
    if (constants.columns == 0) return {};
    const MatrixView<T> a = matrix.view();
    const MatrixView<T> outer = off_diagonal.entries.view();
    const PatternView floating = constants.pattern();
    const double imbalance = device.largest(a.rows, [=] KRYLITE_FN(Index i) {
        const RowTotal<T> total = row_total(a, outer, i);
        return floating.length(i) > 0 && total.magnitudes > 0 ? magnitude(total.sum) / total.magnitudes : 0;
    });
    return {constants, allreduce(device.ranks, imbalance, Ranks::Merge::largest)};
}

template <class T>
DeviceCsr<T> rebalanced(const Device& device, const DeviceCsr<T>& matrix, const OffDiagonalBlock<T>& off_diagonal,
                        const Pattern& constants) {
    const DeviceCsr<T> result{matrix, device.copy_of(matrix.value.data(), matrix.nonzeros())};
    const MatrixView<T> a = matrix.view();
    const MatrixView<T> outer = off_diagonal.entries.view();
    const PatternView floating = constants.pattern();
    T* value = result.value.data();
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        const Offset diagonal = a.find(i, i);
        if (floating.length(i) > 0 && diagonal >= 0) value[diagonal] -= row_total(a, outer, i).sum;
    });
    return result;
}

KRYLITE_INSTANTIATE_DOUBLE(floating_regions)
KRYLITE_INSTANTIATE_DOUBLE(rebalanced)

}  // namespace krylite::KRYLITE_DEVICE
