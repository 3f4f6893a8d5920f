// SSOR: a forward and a backward sweep of relaxed Gauss-Seidel, which is (I + w L D^-1)(D / w + U) up to a constant.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/failure.hpp"
#include "precond/factorization/two_sweeps.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option omega_option{.key = "omega",
                              .kind = Option::Kind::real,
                              .default_value = "1",
                              .low = 0.01,
                              .high = 1.99,
                              .help = "The relaxation of ssor; 1 is symmetric Gauss-Seidel"};

template <class T>
Factors<T> relax(const SetupContext<T>& given, const OrderedMatrix<T>& ordered) {
    const Device& device = given.device;
    const MatrixView<T> a = ordered.a.view();
    const auto omega = Real<T>(omega_option.real(given.options));
    const Factors<T> factors{device.array<T>(ordered.a.nonzeros()),
                             tabulate<T>(device, a.rows, [=] KRYLITE_FN(Index i) { return T(omega) / a.at(i, i); })};
    const T* inverse = factors.inverse_pivot.data();
    if (const auto row = find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return !is_finite(inverse[i]); })) {
        throw Failure{Status::zero_pivot,
                      fmt::format("SSOR needs a diagonal entry in every row, but that of row {} is zero",
                                  ordered.name_of(device, *row)),
                      given.advice(type_option, "ilu0")};
    }
    T* factor = factors.off_diagonal.data();
    device.for_each(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            for (Offset k = a.begin(i), end = a.end(i); k < end; ++k)
                factor[k] = a.column[k] < i ? a.value[k] * inverse[a.column[k]] : a.value[k];
        },
        2 * ordered.a.walk());
    return factors;
}

}  // namespace

PreconditionerKind ssor_preconditioner() {
    return {.options = {ordering_option, omega_option, own_precision_option},
            .make = []<class T>(const SetupContext<T>& given) { return make_two_sweeps(given, relax<T>); }};
}

}  // namespace krylite::KRYLITE_DEVICE
