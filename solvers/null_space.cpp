#include "solvers/null_space.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "solvers/floating.hpp"
#include "solvers/residual.hpp"
#include "sparse/algebra/transpose.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A floating row that misses zero by more than this was not rounded in double precision.
constexpr double balanced_in_double = 1e-14;
/// Loose enough for vectors that were saved with seven digits.
constexpr double given_tolerance = 1e-5;

template <class T>
double norm_of(const Device& device, const T* x, Index rows) {
    return allreduce(device.ranks, device.sum<SafeSquares>(
                                       rows, [=] KRYLITE_FN(Index i) { return SafeSquares::of(magnitude(x[i])); }))
        .root();
}

/// Two passes of Gram-Schmidt.
template <class T>
Block<T> orthonormalized(const Device& device, Input<T> given) {
    const Index rows = given.shape.rows;
    Block<T> basis = device.block<T>(given.shape);
    device.copy(basis.view, given);
    for (int c = 0; c < given.shape.columns; ++c) {
        T* v = basis.view.column(c);
        const double before = norm_of(device, v, rows);
        for (int turn = 0; turn < 2 * c; ++turn) {
            const T* q = basis.view.column(turn % c);
            const T along =
                allreduce(device.ranks, device.sum<T>(rows, [=] KRYLITE_FN(Index i) { return inner(q[i], v[i]); }));
            device.for_each(rows, [=] KRYLITE_FN(Index i) { v[i] -= along * q[i]; });
        }
        const double after = norm_of(device, v, rows);
        if (!(after > 1e-8 * before)) {
            throw bad_input("vector {} of the null space is zero, not finite, or a combination of those before it",
                            c + 1);
        }
        device.for_each(rows, [=] KRYLITE_FN(Index i) { v[i] = v[i] / after; });
    }
    return basis;
}

template <class T>
DeviceCsr<T> checked_basis(const Device& device, const DeviceCsr<T>& matrix, const RowSizes& sizes, Input<T> given) {
    const Block<T> orthonormal = orthonormalized(device, given);
    const Input<T> n = orthonormal.view;
    const MatrixView<T> a = matrix.view();
    const double* size = sizes.of_row.data();
    for (int c = 0; c < n.shape.columns && size != nullptr && device.ranks == nullptr; ++c) {
        const double peak = device.largest(a.rows, [=] KRYLITE_FN(Index i) { return magnitude(n[{i, c}]); });
        const auto row = find_first(device, a.rows, [=] KRYLITE_FN(Index i) {
            T sum = 0;
            for (Offset k = a.begin(i); k < a.end(i); ++k) sum += a.value[k] * n[{a.column[k], c}];
            return magnitude(sum) > given_tolerance * size[i] * peak;
        });
        if (row) throw bad_input("A times vector {} of the null space is not zero, in row {}", c + 1, *row + 1);
    }
    return collect_rows<T>(device, a.rows, n.shape.columns, [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
        writer.begin(i);
        for (int c = 0; c < n.shape.columns; ++c) writer.add(n[{i, c}], c);
    });
}

/// A times a scrambled vector.
template <class T>
Array<T> sample_of_range(const Device& device, const MatrixView<T>& a) {
    return tabulate<T>(device, a.rows, [=] KRYLITE_FN(Index i) {
        T sum = 0;
        for (Offset k = a.begin(i); k < a.end(i); ++k)
            sum += a.value[k] * (double(scramble(a.column[k]) >> 40) * 0x1p-24);
        return sum;
    });
}

}  // namespace

template <class T>
std::unique_ptr<NullSpace<T>> NullSpace<T>::of(const Device& device, SystemMatrix<T>& system, Input<T> given) {
    const DeviceCsr<T>& a = system.a;
    if (system.is_matrix_free && !given) return nullptr;
    const FloatingRegions<T> regions = given ? FloatingRegions<T>{checked_basis(device, a, system.sizes, given)}
                                             : floating_regions(device, a, system.off_diagonal);
    const DeviceCsr<T>& basis = regions.constants;
    if (basis.columns == 0) return nullptr;
    auto found = std::make_unique<NullSpace>(device, basis);
    found->is_given = bool(given);
    found->given_matrix_ = a;
    found->off_diagonal_ = system.off_diagonal;
    if (regions.imbalance > balanced_in_double) {
        found->imbalance = regions.imbalance;
        system.a = rebalanced(device, a, system.off_diagonal, basis);
    }
    if (system.is_matrix_free || system.off_diagonal) {
        found->is_two_sided = system.is_hermitian();
        return found;
    }
    const Array<T> sample = sample_of_range(device, a.view());
    const double typical = norm_of(device, sample.data(), a.rows) * std::sqrt(double(basis.columns) / a.rows);
    const double tolerance = given ? given_tolerance : 1e-11;
    found->is_two_sided = found->norm_in(device, as_vectors(sample.data(), a.rows)) <= tolerance * typical;
    return found;
}

template <class T>
NullSpace<T>::NullSpace(const Device& device, const DeviceCsr<T>& basis)
    : basis_(basis),
      adjoint_(store_in_place(device, transpose(device, basis, true))),
      weights_(device.block<T>({basis.columns, 1})) {}

template <class T>
void NullSpace<T>::weigh(const Device& device, Input<T> x) {
    adjoint_->apply(device, x, weights_.view);
    if (device.ranks != nullptr)
        sum_over_ranks(device, reinterpret_cast<double*>(weights_.view.data), dimension() * int(sizeof(T) / 8));
}

template <class T>
void NullSpace<T>::remove_from(const Device& device, Vectors<T> x) {
    const MatrixView<T> n = basis_.view();
    const T* weight = weights_.view.data;
    for (int c = 0; c < x.shape.columns; ++c) {
        weigh(device, x.slice(c, 1));
        device.for_each(n.rows, [=] KRYLITE_FN(Index i) {
            for (Offset k = n.begin(i); k < n.end(i); ++k) x[{i, c}] -= n.value[k] * weight[n.column[k]];
        });
    }
}

template <class T>
double NullSpace<T>::norm_in(const Device& device, Input<T> x) {
    weigh(device, x);
    return norm_of(device.alone(), weights_.view.data, dimension());  // each rank has all the weights
}

template <class T>
bool NullSpace<T>::has_row_sums(const Device& device, const T* b) const {
    if (is_given) return false;
    const MatrixView<T> a = given_matrix_.view();
    const MatrixView<T> off_diagonal = off_diagonal_.entries.view();
    const PatternView floating = basis_.pattern();
    const auto other = find_first(device, a.rows, [=] KRYLITE_FN(Index i) {
        const T sum = row_total(a, off_diagonal, i).sum;
        return floating.length(i) > 0 && !(magnitude(b[i] - sum) <= 1e-3 * magnitude(sum));
    });
    return !on_any(device.ranks, other.has_value());
}

template <class T>
std::vector<std::string> NullSpace<T>::notes(bool projects_rhs) const {
    std::vector<std::string> all;
    if (imbalance > 0)
        all.push_back(fmt::format("row sums of up to {:.0e} of their rows are taken for rounding, and off the diagonal",
                                  imbalance));
    if (!is_given)
        all.push_back(fmt::format(
            "the matrix is singular: x has zero mean in each region whose rows sum to zero ({} found)", dimension()));
    if (projects_rhs)
        all.emplace_back(is_two_sided ? "the part of b that no x can meet is taken out"
                                      : "b is not projected, since the transpose has another null space");
    return all;
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(NullSpace)

}  // namespace krylite::KRYLITE_DEVICE
