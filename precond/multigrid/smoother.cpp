#include "precond/multigrid/smoother.hpp"

#include <numbers>

#include "core/algorithms.hpp"
#include "precond/multigrid/spectral_radius.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
double radius_under(const Device& device, const SystemMatrix<T>& matrix, Operator<T>& m,
                    const PreconditionerTraits& traits) {
    if (matrix.looks_definite() && traits.definite != Definite::never)
        return range_by_lanczos(device, *matrix.product, m, matrix.inverse_l1).largest;
    return radius_by_power_iteration(device, *matrix.product, m, matrix.a.rows);
}

/// The inverse roots of Chebyshev's polynomial on [low, high].
std::vector<double> chebyshev_weights(int count, double low, double high) {
    std::vector<double> weights(count);
    for (int k = 0; k < count; ++k)
        weights[k] = 2 / (high + low + (high - low) * std::cos(std::numbers::pi * (k + 0.5) / count));
    return weights;
}

}  // namespace

template <class T>
void Smoother<T>::take_values(const SetupContext<T>& given, const SmootherSettings& settings) {
    const SystemMatrix<T>& matrix = given.matrix;
    const PreconditionerTraits traits = traits_of(given.options, settings.type);
    set_up(m, given, settings.type);
    const std::optional<Diagonal<T>> as_diagonal = m->as_diagonal();
    diagonal = as_diagonal ? as_diagonal->values : nullptr;

    weights.assign(settings.sweeps, 1);
    // A Krylov method finds its own weights.
    if (traits.varies) return;
    const double radius = traits.bounds_spectrum ? settings.l1_radius : radius_under(given.device, matrix, *m, traits);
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

}  // namespace krylite::KRYLITE_DEVICE
