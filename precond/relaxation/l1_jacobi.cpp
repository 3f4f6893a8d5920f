// l1-Jacobi: each row is divided by the sum of its magnitudes. For a Hermitian definite A, M A then has no eigenvalue
// above 1, so it smooths with no damping.
#include "precond/relaxation/diagonal.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
Array<T> inverse_l1_of(const Device& device, const SystemMatrix<T>& matrix, const Array<T>& diagonals,
                       const Array<T>& summed_from) {
    const MatrixView<T> a = matrix.a.view();
    const MatrixView<T> off_diagonal = matrix.off_diagonal.entries.view();
    const T* diagonal = diagonals.data();
    const T* terms = summed_from.empty() ? nullptr : summed_from.data();
    // The unknowns of a node may differ in units, so there the sums weigh that out.
    const bool weighs_units = matrix.known_node_size > 1 && !matrix.off_diagonal;
    const auto of_row = [=] KRYLITE_FN(Index i) {
        const double own = magnitude(diagonal[i]);
        if (terms != nullptr && own <= 100 * epsilon<T> * magnitude(terms[i])) return T(0);
        double sum = absolute_sum(off_diagonal, i);
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            const double other = weighs_units ? magnitude(diagonal[a.column[k]]) : 0;
            sum += magnitude(a.value[k]) * (own > 0 && other > 0 ? std::sqrt(float(own / other)) : 1);
        }
        if (sum == 0) return T(0);
        return own > 0 ? conjugate(diagonal[i]) / Real<T>(own) / Real<T>(sum) : T(Real<T>(1 / sum));
    };
    return tabulate<T>(device, a.rows, of_row, matrix.a.walk());
}

namespace {

template <class T>
std::unique_ptr<Preconditioner<T>> make_l1_jacobi(const SetupContext<T>& given) {
    const SystemMatrix<T>& matrix = given.matrix;
    if (matrix.inverse_l1.data() != nullptr) return std::make_unique<DiagonalScaling<T>>(matrix.inverse_l1);
    const Array<T> inverse = inverse_l1_of(given.device, matrix, diagonal_of(given.device, matrix.a));
    // Methods divide by the entries of a diagonal preconditioner, so an empty row must not get a zero.
    T* entry = inverse.data();
    given.device.for_each(matrix.a.rows, [=] KRYLITE_FN(Index i) {
        if (entry[i] == T(0)) entry[i] = 1;
    });
    return std::make_unique<DiagonalScaling<T>>(inverse);
}

}  // namespace

PreconditionerKind l1_jacobi_preconditioner() {
    return {.make = [](const auto& given) { return make_l1_jacobi(given); }, .traits = {.bounds_spectrum = true}};
}

KRYLITE_INSTANTIATE(inverse_l1_of)

}  // namespace krylite::KRYLITE_DEVICE
