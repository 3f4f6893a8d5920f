// Diagonal preconditioners: Jacobi, and none at all.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "precond/preconditioner.hpp"
#include "sparse/analysis.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct Scaling : Preconditioner<T> {
    Array<T> values;
    Diagonal<T> diagonal;

    explicit Scaling(Array<T> entries) : values(std::move(entries)), diagonal{values.data(), 1, 1} {}
    explicit Scaling(T uniform) : diagonal{nullptr, uniform, T(1) / uniform} {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const Diagonal<T> d = diagonal;
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = d[i] * x[i]; });
    }
    [[nodiscard]] std::optional<Diagonal<T>> as_diagonal() const override { return diagonal; }
};

template <class T>
std::unique_ptr<Preconditioner<T>> make_jacobi(const SetupContext<T>& given) {
    const Device& device = given.device;
    const Index rows = given.a.rows;
    const Array<T> entries = diagonal_of(device, given.a);
    T* d = entries.data();
    const double zeros = device.sum(rows, [=] KRYLITE_FN(Index i) {
        const T inverse = T(1) / d[i];
        d[i] = is_finite(inverse) ? inverse : T(1);
        return is_finite(inverse) ? 0.0 : 1.0;
    });
    if (zeros > 0) given.notes.push_back(fmt::format("Jacobi took 1 for {} zero diagonal entries", zeros));
    if (given.must_be_definite && find_first(device, rows, [=] KRYLITE_FN(Index i) { return real_part(d[i]) < 0; })) {
        device.for_each(rows, [=] KRYLITE_FN(Index i) { d[i] = Real<T>(magnitude(d[i])); });
        given.notes.emplace_back("Jacobi took the magnitudes of negative diagonal entries, as the method needs");
    }
    // A constant diagonal is not worth reading in every iteration.
    if (rows == 0 || find_first(device, rows, [=] KRYLITE_FN(Index i) { return !(d[i] == d[0]); })) {
        return std::make_unique<Scaling<T>>(entries);
    }
    return std::make_unique<Scaling<T>>(device.read(d));
}

/// A power of two changes no iterate, and keeps the inner products in range whatever the matrix's units.
template <class T>
std::unique_ptr<Preconditioner<T>> make_none(const SetupContext<T>& given) {
    return std::make_unique<Scaling<T>>(T(Real<T>(normalizer(given.largest_entry))));
}

}  // namespace

PreconditionerKind none_preconditioner() {
    return {"none", {}, [](const auto& given) { return make_none(given); }};
}

PreconditionerKind jacobi_preconditioner() {
    return {"jacobi", {}, [](const auto& given) { return make_jacobi(given); }};
}

}  // namespace krylite::KRYLITE_DEVICE
