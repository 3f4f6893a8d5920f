#include "precond/multigrid/smoother.hpp"

#include <numbers>

#include "core/algorithms.hpp"
#include "core/hash.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// The inverse roots of Chebyshev's polynomial on [low, high].
std::vector<double> chebyshev_weights(int count, double low, double high) {
    std::vector<double> weights(count);
    for (int k = 0; k < count; ++k)
        weights[k] = 2 / (high + low + (high - low) * std::cos(std::numbers::pi * (k + 0.5) / count));
    return weights;
}

}  // namespace

template <class T>
double spectral_radius(const Device& device, Operator<T>& a, Operator<T>& m, Index rows) {
    constexpr int steps = 12;
    const Array<T> vector =
        tabulate<T>(device, rows, [=] KRYLITE_FN(Index i) { return T(Real<T>(int(scramble(i) % 2001) - 1000)); });
    const Array<T> product = device.array<T>(rows);
    const Vectors<T> x = as_vectors(vector.data(), rows);
    const Vectors<T> y = as_vectors(product.data(), rows);
    // With x = M y, the sum of x y is a norm in which M A is self-adjoint.
    const auto term = [=] KRYLITE_FN(Index i) { return magnitude(x.data[i]) * magnitude(y.data[i]); };
    double before = 0;
    for (int step = 1; step <= steps; ++step) {
        if (step == steps) before = allreduce(device.ranks, device.sum(rows, term));
        a.apply(device, x, y);
        m.apply(device, y, x);
    }
    const double after = allreduce(device.ranks, device.sum(rows, term));
    return after > 0 && before > 0 ? 1.1 * std::sqrt(after / before) : 1;
}

template <class T>
void Smoother<T>::take_values(const SetupContext<T>& given, const SmootherSettings& settings) {
    const SystemMatrix<T>& matrix = given.matrix;
    const PreconditionerTraits traits = traits_of(given.options, PreconditionerType::l1_jacobi);
    set_up(m, given, PreconditionerType::l1_jacobi);
    const std::optional<Diagonal<T>> as_diagonal = m->as_diagonal();
    diagonal = as_diagonal ? as_diagonal->values : nullptr;

    weights.assign(settings.sweeps, 1);
    // A Krylov method finds its own weights.
    if (traits.varies) return;
    const double radius =
        traits.bounds_spectrum ? settings.l1_radius : spectral_radius(given.device, *matrix.product, *m, matrix.a.rows);
    if (as_diagonal && matrix.is_hermitian()) {
        weights = chebyshev_weights(settings.sweeps, settings.lowest_share * radius, radius);
    } else if (traits.bounds_spectrum) {
        // The spectrum may be complex, so no polynomial is safe; but the bound is loose, and leaves room.
        weights.assign(settings.sweeps, 1.7 / radius);
    } else {
        // A strong M needs damping only where it overshoots.
        weights.assign(settings.sweeps, as_diagonal ? 1.4 / radius : lesser(1.0, 1.4 / radius));
    }
}

template <class T>
void Smoother<T>::reserve(const Device& device, Shape shape) {
    m->reserve(device, shape.columns);
    const bool has_room = residual.view && residual.view.shape.columns == shape.columns;
    if (diagonal == nullptr && !has_room) residual = device.block<T>(shape);
}

template <class T>
void Smoother<T>::sweep_from_zero(const Device& device, double weight, Input<T> b, Vectors<T> x) {
    const auto w = Real<T>(weight);
    const T* d = diagonal;
    if (d != nullptr) return for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { x[i] = w * (d[i.row] * b[i]); });
    m->apply(device, b, x);
    if (weight != 1) for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { x[i] = w * x[i]; });
}

template <class T>
void Smoother<T>::sweep(const Device& device, Operator<T>& a, double weight, Input<T> x, Input<T> b, Vectors<T> y) {
    const auto w = Real<T>(weight);
    if (diagonal != nullptr) return a.relax(device, x, b, diagonal, w, y);
    a.apply_and_add(device, T(-1), x, T(1), b, residual.view);
    m->apply(device, residual.view, y);
    for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = x[i] + w * y[i]; });
}

KRYLITE_INSTANTIATE_CLASS(Smoother)
KRYLITE_INSTANTIATE(spectral_radius)

}  // namespace krylite::KRYLITE_DEVICE
