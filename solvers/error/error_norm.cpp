#include "solvers/error/error_norm.hpp"

#include "core/algorithms.hpp"
#include "solvers/floating.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A solution may decay without end, and a field may be exactly zero. Below these shares of the largest value in its
/// field, and of the largest of all, a segment has no digits of its own.
constexpr double least_in_field = 1e-8, least_of_all = 1e-24;
/// The residual that rounding leaves in a row, as a share of its largest term.
constexpr double rounding = 4 * DBL_EPSILON;

/// Extremes over the rows of a segment. They start from zero, so the ends of the range are kept as distances from a
/// value inside it.
struct Extent {
    double magnitude;
    double above, below, imaginary_above, imaginary_below;
    double change;
    double residual;  ///< each row divided by its largest entry
};

struct Range {
    double low = DBL_MAX, high = -DBL_MAX;

    void include(double lowest, double highest) {
        low = lesser(low, lowest);
        high = greater(high, highest);
    }
    [[nodiscard]] double width() const { return greater(0.0, high - low); }
};

struct FieldExtent {
    double magnitude = 0;
    double change = 0;
    Range real, imaginary;

    [[nodiscard]] double variation() const { return greater(real.width(), imaginary.width()); }
};

/// A value of x in the segment, the same on all ranks.
template <class T>
T value_in(const Device& device, const std::uint8_t* label, int wanted, Input<T> x) {
    std::optional<Index> row = x.shape.rows > 0 ? std::optional<Index>(0) : std::nullopt;
    if (label != nullptr)
        row = find_first(device, x.shape.rows, [=] KRYLITE_FN(Index i) { return label[i] == wanted; });
    const T own = row ? device.read(x.data + *row) : T(0);
    if (device.ranks == nullptr) return own;
    return allreduce(device.ranks, own) / greater(1.0, allreduce(device.ranks, row ? 1 : 0));
}

template <class T>
struct Column {
    const T *b, *x, *guess, *r;
    const double* row_size;
};

template <class T>
Extent extent_of(const Device& device, Index rows, const std::uint8_t* label, int wanted, Column<T> v, T inside) {
    const auto own = device.largest<Extent>(rows, [=] KRYLITE_FN(Index i) {
        if (label != nullptr && label[i] != wanted) return Extent{};
        const T distance = v.x[i] - inside;
        const double inverse_size = v.row_size[i] > 0 ? 1 / v.row_size[i] : 0;
        return Extent{.magnitude = magnitude(v.x[i]),
                      .above = real_part(distance),
                      .below = -real_part(distance),
                      .imaginary_above = imaginary_part(distance),
                      .imaginary_below = -imaginary_part(distance),
                      .change = magnitude(v.guess != nullptr ? v.x[i] - v.guess[i] : v.x[i]),
                      .residual = magnitude(v.r[i]) * inverse_size};
    });
    return allreduce(device.ranks, own, Ranks::Merge::largest);
}

struct Totals {
    double x, load;
};

/// Of the magnitudes in a segment, with each row of b divided by its largest entry. They are in units of `size`, so
/// that they cannot overflow.
template <class T>
Totals totals_of(const Device& device, Index rows, const std::uint8_t* label, int wanted, Column<T> v, double size) {
    const double unit = 1 / size;
    return allreduce(device.ranks, device.sum<Totals>(rows, [=] KRYLITE_FN(Index i) {
        if ((label != nullptr && label[i] != wanted) || v.row_size[i] == 0) return Totals{};
        return Totals{magnitude(v.x[i]) * unit, magnitude(v.b[i]) / v.row_size[i] * unit};
    }));
}

template <class T>
struct ConstantFit {
    T sum_times_load;
    double sum_squared;
};

/// Whether b is A times a constant, as in many a test. All that varies in x is then its error.
template <class T>
bool has_constant_solution(const Device& device, const SystemMatrix<T>& system, const T* b) {
    const MatrixView<T> a = system.a.view();
    const MatrixView<T> off_diagonal = system.off_diagonal.entries.view();
    const auto own = device.sum<ConstantFit<T>>(a.rows, [=] KRYLITE_FN(Index i) {
        const RowTotal<T> row = row_total(a, off_diagonal, i);
        if (row.magnitudes == 0) return ConstantFit<T>{T(0), 0};
        return ConstantFit<T>{inner(row.sum / row.magnitudes, b[i] / row.magnitudes),
                              squared(row.sum / row.magnitudes)};
    });
    const ConstantFit<T> fit = allreduce(device.ranks, own);
    const T constant = fit.sum_times_load / fit.sum_squared;
    const auto misfit = find_first(device, a.rows, [=] KRYLITE_FN(Index i) {
        const RowTotal<T> row = row_total(a, off_diagonal, i);
        const double allowed = rounding * row.magnitudes + 1e-13 * magnitude(row.sum);
        return !(magnitude(b[i] - constant * row.sum) <= allowed * magnitude(constant));
    });
    return !on_any(device.ranks, misfit.has_value());
}

}  // namespace

template <class T>
ErrorNorm<T>::ErrorNorm(const Device& device, const SystemMatrix<T>& system, bool has_null_space)
    : segments_(segments_of(device, system, has_null_space)), rows_(system.a.rows) {}

template <class T>
void ErrorNorm<T>::reserve(const Device& device, int columns) {
    sizes_.resize(columns);
    if (segments_.all.size() == 1) return;
    sizes_on_device_ = device.array<SegmentSizes>(columns);
    weights_ = device.block<double>({rows_, columns});
}

template <class T>
BackwardError ErrorNorm<T>::fit(const Device& device, const SystemMatrix<T>& system, int column, Input<T> b, Input<T> x,
                                Input<T> guess, Input<T> r) {
    const Column<T> vectors{b.data, x.data, guess.data, r.data, system.sizes.of_row.data()};
    const std::uint8_t* label = segments_.label.data();
    SegmentSizes& sizes = sizes_[column];
    FieldExtent fields[Segments::most_labels];
    FieldExtent whole;
    Extent extent{};
    for (const Segment& segment : segments_.all) {
        const T inside = value_in(device, label, segment.label, x);
        extent = extent_of(device, rows_, label, segment.label, vectors, inside);
        sizes.magnitude[segment.label] = extent.magnitude;
        for (FieldExtent* field : {&fields[segment.field], &whole}) {
            field->magnitude = greater(field->magnitude, extent.magnitude);
            field->change = greater(field->change, extent.change);
            field->real.include(real_part(inside) - extent.below, real_part(inside) + extent.above);
            field->imaginary.include(imaginary_part(inside) - extent.imaginary_below,
                                     imaginary_part(inside) + extent.imaginary_above);
        }
    }
    const bool is_constant =
        whole.variation() < 0.01 * whole.magnitude && has_constant_solution(device, system, b.data);
    double finest_share = 1;
    Totals all{};  // of all fields together, since one that others drive may have little load of its own
    for (const Segment& segment : segments_.all) {
        const FieldExtent& field = fields[segment.field];
        const Totals totals =
            totals_of(device, rows_, label, segment.label, vectors, greater(field.magnitude, DBL_MIN));
        all.x += totals.x;
        all.load += totals.load;
        double& size = sizes.magnitude[segment.label];
        size = std::max({size, least_in_field * field.magnitude, least_of_all * whole.magnitude, DBL_MIN});
        // A prescribed zero has no digits. An error in it that matters shows in the unknowns that depend on it.
        if (segment.is_prescribed && totals.load == 0) size = greater(size, whole.magnitude);
        double scale = lesser(size, field.change);
        if (segment.may_have_offset && !is_constant) scale = lesser(scale, field.variation());
        const bool is_floor = size > field.magnitude;
        sizes.scale[segment.label] = is_floor ? size : greater(scale, least_variation * size);
        if (!segment.is_prescribed) finest_share = lesser(finest_share, sizes.scale[segment.label] / size);
    }
    // Prescribed values seldom vary or change, but the unknowns that depend on them need them to as many digits.
    for (const Segment& segment : segments_.all) {
        if (segment.is_prescribed) sizes.scale[segment.label] = finest_share * sizes.magnitude[segment.label];
    }
    BackwardError backward{
        .whole = greater(extent.residual, DBL_EPSILON * sizes.magnitude[0]) / sizes.scale[0],
        .above_rounding = greater(0.0, extent.residual - rounding * sizes.magnitude[0]) / sizes.scale[0]};
    if (segments_.all.size() > 1) backward = weigh_rows(device, system, column, r);
    backward.amplification = all.x / greater(all.load, DBL_MIN);
    return backward;
}

template <class T>
BackwardError ErrorNorm<T>::weigh_rows(const Device& device, const SystemMatrix<T>& system, int column, Input<T> r) {
    const SegmentSizes* sizes = sizes_on_device_.data() + column;
    device.copy(sizes_on_device_.data() + column, &sizes_[column], 1);
    const MatrixView<T> a = system.a.view();
    const std::uint8_t* label = segments_.label.data();
    double* weights = weights_.view.column(column);
    const auto of_row = [=] KRYLITE_FN(Index i) {
        double weight = 0;
        double largest_term = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            const double entry = magnitude(a.value[k]);
            weight = greater(weight, entry * sizes->scale[label[a.column[k]]]);
            largest_term = greater(largest_term, entry * sizes->magnitude[label[a.column[k]]]);
        }
        weights[i] = weight;
        if (weight == 0) return BackwardError{};
        const double residual = magnitude(r.data[i]);
        return BackwardError{.whole = greater(residual, DBL_EPSILON * largest_term) / weight,
                             .above_rounding = (residual - rounding * largest_term) / weight};
    };
    const auto own = device.largest<BackwardError>(a.rows, of_row, system.a.walk());
    return allreduce(device.ranks, own, Ranks::Merge::largest);
}

template <class T>
double ErrorNorm<T>::of(const Device& device, int column, Input<T> correction) {
    const std::uint8_t* label = segments_.label.data();
    const SegmentSizes* sizes = label != nullptr ? sizes_on_device_.data() + column : nullptr;
    const double only_scale = sizes_[column].scale[0];
    const double own = device.largest(rows_, [=] KRYLITE_FN(Index i) {
        return magnitude(correction.data[i]) / (label != nullptr ? sizes->scale[label[i]] : only_scale);
    });
    return allreduce(device.ranks, own, Ranks::Merge::largest);
}

template <class T>
Input<double> ErrorNorm<T>::row_weights(const SystemMatrix<T>& system, int columns) const {
    if (segments_.all.size() > 1) return weights_.view;
    return {system.sizes.of_row.data(), {rows_, columns}, 0};
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(ErrorNorm)

}  // namespace krylite::KRYLITE_DEVICE
