// Diagonal preconditioners: Jacobi, and none at all.
#include <fmt/core.h>

#include "precond/relaxation/diagonal.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
std::unique_ptr<Preconditioner<T>> make_jacobi(const SetupContext<T>& given) {
    const Device& device = given.device;
    const Index rows = given.matrix.a.rows;
    const Array<T> entries = diagonal_of(device, given.matrix.a);
    T* d = entries.data();
    const double zeros = device.sum(rows, [=] KRYLITE_FN(Index i) {
        const T inverse = T(1) / d[i];
        d[i] = is_finite(inverse) ? inverse : T(1);
        return is_finite(inverse) ? 0.0 : 1.0;
    });
    if (zeros > 0) given.note(fmt::format("Jacobi took 1 for {} zero diagonal entries", zeros));
    if (given.demands.must_be_definite && given.matrix.sizes.diagonal_sign <= 0) {
        device.for_each(rows, [=] KRYLITE_FN(Index i) { d[i] = Real<T>(magnitude(d[i])); });
        given.note("Jacobi took the magnitudes of negative diagonal entries, as the method needs");
    }
    // A constant diagonal is not worth reading in every iteration.
    if (rows == 0 || find_first(device, rows, [=] KRYLITE_FN(Index i) { return !(d[i] == d[0]); })) {
        return std::make_unique<DiagonalScaling<T>>(entries);
    }
    return std::make_unique<DiagonalScaling<T>>(device.read(d));
}

/// A power of two changes no iterate, and keeps the inner products in range whatever the matrix's units.
template <class T>
std::unique_ptr<Preconditioner<T>> make_none(const SetupContext<T>& given) {
    return std::make_unique<DiagonalScaling<T>>(T(Real<T>(normalizer(given.matrix.sizes.largest))));
}

}  // namespace

PreconditionerKind none_preconditioner() {
    return {.make = [](const auto& given) { return make_none(given); }, .traits = {.definite = Definite::always}};
}

PreconditionerKind jacobi_preconditioner() {
    return {.make = [](const auto& given) { return make_jacobi(given); }, .traits = {.definite = Definite::always}};
}

}  // namespace krylite::KRYLITE_DEVICE
