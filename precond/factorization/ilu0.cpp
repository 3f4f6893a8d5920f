// ILU(0), and what to do when its pivots fail.
// IC(0) is the same elimination of a symmetric matrix, L D L^H, with pivots that must keep their sign.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/failure.hpp"
#include "precond/factorization/ilu0_elimination.hpp"
#include "sparse/analysis.hpp"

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
bool has_one_sign(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    return !find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return !(real_part(a.at(i, i) / a.at(0, 0)) > 0); });
}

/// Dropping entries can ruin a pivot even of a definite matrix. A large enough diagonal always mends that.
template <class T>
Factors<T> factorize(const SetupContext<T>& given, const OrderedMatrix<T>& ordered, std::string_view title,
                     bool signs_matter) {
    const Device& device = given.device;
    std::optional<Index> first_bad;
    for (double shift = 0; shift < 1e3; shift = greater(1e-3, 4 * shift)) {
        Factors<T> factors = eliminate(device, ordered.a, ordered.schedule, shift);
        const std::optional<Index> bad = find_bad_pivot(device, ordered.a, factors, signs_matter);
        if (!bad && first_bad) {
            given.notes.push_back(
                fmt::format("{} broke down at the pivot of row {}, so its diagonal is shifted by {:g}%", title,
                            ordered.name_of(device, *first_bad), 100 * shift));
        }
        if (!bad) return factors;
        if (first_bad) continue;
        first_bad = bad;
        if (!has_one_sign(device, ordered.a) || !given.is_symmetric()) break;
    }
    throw Failure{Status::zero_pivot,
                  fmt::format("{} met a zero {}pivot in row {}", title, signs_matter ? "or negative " : "",
                              ordered.name_of(device, *first_bad)),
                  "Try another preconditioner.ordering, or preconditioner.type=jacobi."};
}

template <class T>
Factors<T> factorize_lu(const SetupContext<T>& given, const OrderedMatrix<T>& ordered) {
    return factorize(given, ordered, "ILU(0)", given.must_be_definite && has_one_sign(given.device, ordered.a));
}

template <class T>
Factors<T> factorize_cholesky(const SetupContext<T>& given, const OrderedMatrix<T>& ordered) {
    if (!given.is_symmetric()) {
        throw Failure{Status::not_symmetric, "IC(0) needs a symmetric matrix", "Try preconditioner.type=ilu0."};
    }
    if (!has_one_sign(given.device, ordered.a)) {
        throw Failure{Status::not_definite, "IC(0) needs a definite matrix, but the diagonal has a zero or both signs",
                      "Try preconditioner.type=ilu0."};
    }
    return factorize(given, ordered, "IC(0)", true);
}

}  // namespace

PreconditionerKind ilu0_preconditioner() {
    return {"ilu0", {ordering_option, own_precision_option}, []<class T>(const SetupContext<T>& given) {
                return make_two_sweeps(given, factorize_lu<T>);
            }};
}

PreconditionerKind ic0_preconditioner() {
    return {"ic0", {ordering_option, own_precision_option}, []<class T>(const SetupContext<T>& given) {
                return make_two_sweeps(given, factorize_cholesky<T>);
            }};
}

}  // namespace krylite::KRYLITE_DEVICE
