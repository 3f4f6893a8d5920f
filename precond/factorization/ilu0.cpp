// ILU(0), and what to do when its pivots fail.
// IC(0) is the same elimination of a symmetric matrix, L D L^H, with pivots that must keep their sign.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/failure.hpp"
#include "precond/factorization/factoring.hpp"
#include "precond/factorization/ilu0_elimination.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// The first row whose pivot is zero to rounding or, if that matters, differs in sign from its diagonal entry.
template <class T>
std::optional<Index> find_bad_pivot(const Device& device, const DeviceCsr<T>& matrix, const Factors<T>& factors,
                                    bool signs_matter) {
    const MatrixView<T> a = matrix.view();
    const T* inverse = factors.inverse_pivot.data();
    return find_first(device, a.rows, [=] KRYLITE_FN(Index i) {
        const T ratio = a.at(i, i) * inverse[i];
        return !(magnitude(ratio) < 0.1 / epsilon<T>) || inverse[i] == T(0) ||
               (signs_matter && !(real_part(ratio) > 0));
    });
}

template <class T>
Factors<T> factorize(const SetupContext<T>& given, const OrderedMatrix<T>& ordered, std::string_view title,
                     bool signs_matter) {
    const Device& device = given.device;
    Factors<T> factors;
    std::optional<Index> first_bad;
    const auto holds = [&](double shift) {
        if (shift > 0 && !given.matrix.looks_definite()) return false;
        factors = {};
        factors = eliminate(device, ordered.a, ordered.schedule, shift);
        const std::optional<Index> bad = find_bad_pivot(device, ordered.a, factors, signs_matter);
        if (!bad && first_bad) {
            given.note(fmt::format("{} broke down at the pivot of row {}, so its diagonal is shifted by {:g}%", title,
                                   ordered.name_of(device, *first_bad), 100 * shift));
        }
        if (!first_bad) first_bad = bad;
        return !bad;
    };
    if (shift_until(1e-3, 4, holds)) return factors;
    throw Failure{Status::zero_pivot,
                  fmt::format("{} met a zero {}pivot in row {}", title, signs_matter ? "or negative " : "",
                              ordered.name_of(device, *first_bad)),
                  fmt::format("Try another {0}ordering, or {0}type=jacobi.", given.options.prefix())};
}

template <class T>
Factors<T> factorize_lu(const SetupContext<T>& given, const OrderedMatrix<T>& ordered) {
    return factorize(given, ordered, "ILU(0)",
                     given.demands.must_be_definite && given.matrix.sizes.diagonal_has_one_sign());
}

template <class T>
Factors<T> factorize_cholesky(const SetupContext<T>& given, const OrderedMatrix<T>& ordered) {
    const std::string advice = given.advice(type_option, "ilu0");
    if (!given.matrix.is_hermitian()) throw Failure{Status::not_symmetric, "IC(0) needs a symmetric matrix", advice};
    if (!given.matrix.looks_definite()) {
        throw Failure{Status::not_definite, "IC(0) needs a definite matrix, but the diagonal has a zero or both signs",
                      advice};
    }
    return factorize(given, ordered, "IC(0)", true);
}

}  // namespace

PreconditionerKind ilu0_preconditioner() {
    return {.options = {ordering_option, own_precision_option},
            .make = []<class T>(const SetupContext<T>& given) { return make_two_sweeps(given, factorize_lu<T>); },
            .traits = {.definite = Definite::if_matrix_is}};
}

PreconditionerKind ic0_preconditioner() {
    return {.options = {ordering_option, own_precision_option}, .make = []<class T>(const SetupContext<T>& given) {
                return make_two_sweeps(given, factorize_cholesky<T>);
            }};
}

}  // namespace krylite::KRYLITE_DEVICE
