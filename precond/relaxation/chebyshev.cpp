// A polynomial in the Jacobi-scaled matrix: Chebyshev iteration from zero, with a fixed number of steps.
//
// The polynomial is positive everywhere below the top of its interval. That top is a true bound on the spectrum, so M
// is as definite as the scaling. Each degree moves seven vectors and the diagonal, besides A.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option degree_option{.key = "degree",
                               .kind = Option::Kind::integer,
                               .default_value = "3",
                               .low = 1,
                               .high = 64,
                               .help = "The degree of chebyshev's polynomial; each degree costs one product"};

constexpr int tightening_passes = 3;

/// One entry of the next iterate, from the last two and the residual of the newer.
template <class T>
struct Update {
    const T* scaling;
    Input<T> residual, newer, older;  ///< `older` is left out while it is zero
    Vectors<T> next;
    Real<T> momentum, gain;

    KRYLITE_INLINE T operator()(Entry i) const {
        const T y = newer[i];
        const T updated = y + momentum * (older ? y - older[i] : y) + gain * (scaling[i.row] * residual[i]);
        next[i] = updated;
        return updated;
    }
};

template <class T>
struct Chebyshev : Preconditioner<T> {
    std::shared_ptr<Operator<T>> a;
    Array<T> scaling;
    int degree;
    double top;
    /// A higher degree can reach further down. The eigenvalues below are left to the Krylov method.
    double bottom = top / (2 * (degree + 1) * (degree + 1));
    Block<T> residual, spare;

    Chebyshev(const Device& device, std::shared_ptr<Operator<T>> matrix, Array<T> inverse_diagonal, int products,
              double bound)
        : a(std::move(matrix)), scaling(std::move(inverse_diagonal)), degree(products), top(bound) {
        Chebyshev::reserve(device, 1);
    }

    void reserve(const Device& device, int columns) override {
        if (spare.view && spare.view.shape.columns == columns) return;
        spare = {};
        residual = device.block<T>({Index(scaling.size()), columns});
        spare = device.block<T>(residual.view.shape);
        a->reserve(device, columns);
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        for_each_entry(device, y.shape, all_but_last_update(device, x, y));
    }

    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        if (dots.v) return Operator<T>::apply_and_dot(device, x, y, dots);
        const Update<T> last = all_but_last_update(device, x, y);
        const Input<T> u = dots.u;
        sum_entries(device, y.shape, dots.only_uy(), [=] KRYLITE_FN(Entry i) { return inner(u[i], last(i)); });
    }

    /// Returns the update that remains, which writes y.
    Update<T> all_but_last_update(const Device& device, Input<T> x, Vectors<T> y) {
        const double centre = (top + bottom) / 2;
        const double radius = (top - bottom) / 2;
        const Vectors<T> r = residual.view.slice(0, y.shape.columns);
        const Vectors<T> other = spare.view.slice(0, y.shape.columns);
        Vectors<T> newer = degree % 2 == 0 ? y : other;
        Vectors<T> older = degree % 2 == 0 ? other : y;
        const T* d = scaling.data();
        const auto first_gain = Real<T>(1 / centre);
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { newer[i] = first_gain * (d[i.row] * x[i]); });

        double rho = radius / centre;
        for (int k = 1;; ++k) {
            a->apply_and_add(device, T(-1), newer, T(1), x, r);
            const double next_rho = 1 / (2 * centre / radius - rho);
            const auto momentum = Real<T>(rho * next_rho);
            const auto gain = Real<T>(2 * next_rho / radius);
            const Update<T> update{d, r, newer, k > 1 ? older : Vectors<T>{}, older, momentum, gain};
            if (k == degree) return update;
            for_each_entry(device, y.shape, update);
            std::swap(newer, older);
            rho = next_rho;
        }
    }
};

/// One over the diagonal, with one sign throughout if the method needs that.
template <class T>
Array<T> scaling_for(const SetupContext<T>& given) {
    const Device& device = given.device;
    const MatrixView<T> a = given.matrix.a.view();
    Array<T> scaling = diagonal_of(device, given.matrix.a);
    T* d = scaling.data();
    const double sign = given.matrix.sizes.diagonal_sign < 0 ? -1 : 1;
    const bool takes_magnitudes = given.demands.must_be_definite && given.matrix.sizes.diagonal_sign == 0;
    const double zeros = device.sum(a.rows, [=] KRYLITE_FN(Index i) {
        d[i] = T(1) / (takes_magnitudes ? T(Real<T>(magnitude(d[i]))) : d[i]);
        if (is_finite(d[i])) return 0.0;
        double largest = 0;
        for (Offset k = a.begin(i); k < a.end(i); ++k) largest = greater(largest, magnitude(a.value[k]));
        const auto inverse = Real<T>(sign / largest);
        d[i] = is_finite(inverse) ? inverse : Real<T>(sign);
        return 1.0;
    });
    if (takes_magnitudes) given.note("Chebyshev took the magnitudes of a diagonal that has both signs");
    if (zeros > 0) {
        given.note(fmt::format("Chebyshev took the row's largest entry for {} zero diagonal entries", zeros));
    }
    return scaling;
}

/// Gershgorin's bound on the eigenvalues of D A, which holds under any positive weights. `next` gets weights whose
/// bound is no worse: a step of the power method on the magnitudes.
template <class T>
double weighted_bound(const Device& device, const SystemMatrix<T>& matrix, const T* d, const double* weight,
                      double* next) {
    const MatrixView<T> a = matrix.a.view();
    const MatrixView<T> off_diagonal = matrix.off_diagonal.entries.view();
    const auto of_row = [=] KRYLITE_FN(Index i) {
        double sum = magnitude(d[i]) * absolute_sum(off_diagonal, i);
        for (Offset k = a.begin(i); k < a.end(i); ++k) sum += magnitude(d[i] * a.value[k]) * weight[a.column[k]];
        next[i] = greater(sum, weight[i]);
        const double bound = next[i] / weight[i];
        return is_finite(bound) ? bound : DBL_MAX;
    };
    return allreduce(device.ranks, device.largest(a.rows, of_row, matrix.a.walk()), Ranks::Merge::largest);
}

/// Equal weights suit a diagonally dominant matrix; the others do not depend on the units of a symmetric one.
template <class T>
double spectrum_bound(const Device& device, const SystemMatrix<T>& matrix, const T* d) {
    const Index rows = matrix.a.rows;
    Array<double> weight = tabulate<double>(device, rows, [] KRYLITE_FN(Index) { return 1.0; });
    Array<double> next = device.array<double>(rows);
    double bound = weighted_bound(device, matrix, d, weight.data(), next.data());
    // Only equal weights need nothing from other ranks.
    if (matrix.off_diagonal) return greater(bound, 1.0);
    weight = tabulate<double>(device, rows, [=] KRYLITE_FN(Index i) { return std::sqrt(magnitude(d[i])); });
    for (int pass = 0; pass < tightening_passes; ++pass) {
        bound = lesser(bound, weighted_bound(device, matrix, d, weight.data(), next.data()));
        std::swap(weight, next);
    }
    return greater(bound, 1.0);
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_chebyshev(const SetupContext<T>& given) {
    const Array<T> scaling = scaling_for(given);
    const double bound = spectrum_bound(given.device, given.matrix, scaling.data());
    return std::make_unique<Chebyshev<T>>(given.device, given.matrix.product, scaling,
                                          degree_option.integer(given.options), bound);
}

}  // namespace

PreconditionerKind chebyshev_preconditioner() {
    return {.options = {degree_option},
            .make = [](const auto& given) { return make_chebyshev(given); },
            .traits = {.borrows_matrix = true}};
}

}  // namespace krylite::KRYLITE_DEVICE
