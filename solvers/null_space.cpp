#include "solvers/null_space.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "solvers/residual.hpp"
#include "sparse/regions.hpp"
#include "sparse/row_writer.hpp"
#include "sparse/transpose.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A row that misses zero by less than this leaves a matrix that double precision cannot tell from singular.
constexpr double balance_tolerance = 1e-14;
/// Loose enough for vectors that were saved with seven digits.
constexpr double given_tolerance = 1e-5;

template <class T>
KRYLITE_ON_DEVICE bool sums_to_zero(const MatrixView<T>& a, Index i, const MatrixView<T>& border = {}) {
    T sum = 0;
    double size = absolute_sum(border, i);
    for (Offset k = 0; size > 0 && k < border.length(i); ++k) sum += border.value[border.begin(i) + k];
    for (Offset k = a.begin(i); k < a.end(i); ++k) sum += a.value[k], size += magnitude(a.value[k]);
    return magnitude(sum) <= balance_tolerance * size;
}

/// The lowest row of a floating region sums to zero and has no lower neighbour. Most matrices have no such row.
template <class T>
bool may_float(Device& device, const MatrixView<T>& a) {
    return find_first(device, a.rows,
                      [=] KRYLITE_FN(Index i) {
                          for (Offset k = a.begin(i); k < a.end(i) && a.column[k] < i; ++k) {
                              if (!(a.value[k] == T(0))) return false;
                          }
                          return sums_to_zero(a, i);
                      })
        .has_value();
}

/// One column for each region whose rows all sum to zero.
template <class T>
DeviceCsr<T> floating_constants(Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    if (!may_float(device, a)) return {};
    const Array<Index> regions = regions_of(device, matrix);
    const Array<Index> flags = device.zeros<Index>(a.rows);
    const Index* region = regions.data();
    Index* is_held = flags.data();
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        if (!sums_to_zero(a, i)) post(is_held + region[i], 1);
    });
    const Starts floating =
        starts_of(device, a.rows, [=] KRYLITE_FN(Index i) { return region[i] == i && is_held[i] == 0; });
    if (floating.total == 0) return {};
    const Offset* number = floating.start.data();
    const DeviceCsr<T> basis =
        collect_rows<T>(device, a.rows, Index(floating.total), [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
            writer.begin(i);
            if (is_held[region[i]] == 0) writer.add(T(1), Index(number[region[i]]));
        });
    const Pattern members = transpose_pattern(device, basis);
    const PatternView of_region = members.pattern();
    const Index* column = basis.column.data();
    T* value = basis.value.data();
    device.for_each(basis.nonzeros(),
                    [=] KRYLITE_FN(Offset k) { value[k] = 1 / std::sqrt(double(of_region.length(column[k]))); });
    return basis;
}

/// Regions are not followed from rank to rank, so only a matrix that floats as a whole is found.
template <class T>
DeviceCsr<T> constant_over_ranks(Device& device, const Subject<T>& subject) {
    const MatrixView<T> a = subject.a.view(), border = subject.border.entries.view();
    const bool is_held =
        find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return !sums_to_zero(a, i, border); }).has_value();
    if (on_any(device.ranks, is_held) || subject.rows_of_all == 0) return {};
    const double entry = 1 / std::sqrt(double(subject.rows_of_all));
    return collect_rows<T>(device, a.rows, 1, [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
        writer.begin(i), writer.add(T(entry), 0);
    });
}

template <class T>
double norm_of(Device& device, const T* x, Index rows) {
    return merged_terms(device.ranks, device.sum<SafeSquares>(
                                          rows, [=] KRYLITE_FN(Index i) { return SafeSquares::of(magnitude(x[i])); }))
        .root();
}

/// Two passes of Gram-Schmidt.
template <class T>
Block<T> orthonormalized(Device& device, Input<T> given) {
    const Index rows = given.shape.rows;
    Block<T> basis = device.block<T>(given.shape);
    device.copy(basis.view, given);
    for (int c = 0; c < given.shape.columns; ++c) {
        T* v = basis.view.column(c);
        const double before = norm_of(device, v, rows);
        for (int turn = 0; turn < 2 * c; ++turn) {
            const T* q = basis.view.column(turn % c);
            const T along =
                merged_terms(device.ranks, device.sum<T>(rows, [=] KRYLITE_FN(Index i) { return inner(q[i], v[i]); }));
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
DeviceCsr<T> checked_basis(Device& device, const DeviceCsr<T>& matrix, const RowSizes& sizes, Input<T> given) {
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
Array<T> sample_of_range(Device& device, const MatrixView<T>& a) {
    return tabulate<T>(device, a.rows, [=] KRYLITE_FN(Index i) {
        T sum = 0;
        for (Offset k = a.begin(i); k < a.end(i); ++k)
            sum += a.value[k] * (double(scramble(a.column[k]) >> 40) * 0x1p-24);
        return sum;
    });
}

}  // namespace

template <class T>
std::unique_ptr<NullSpace<T>> NullSpace<T>::of(Device& device, Subject<T>& subject) {
    const DeviceCsr<T>& a = subject.a;
    const Input<T> given = subject.extras.modes.null.view;
    if (subject.free_operator && !given) return nullptr;
    const DeviceCsr<T> basis = given            ? checked_basis(device, a, subject.sizes, given)
                               : subject.border ? constant_over_ranks(device, subject)
                                                : floating_constants(device, a);
    if (basis.columns == 0) return nullptr;
    auto found = std::make_unique<NullSpace>(device, basis);
    found->is_given = bool(given);
    if (subject.free_operator || subject.border) {
        found->is_two_sided = subject.is_hermitian();
        return found;
    }
    const Array<T> sample = sample_of_range(device, a.view());
    const double typical = norm_of(device, sample.data(), a.rows) * std::sqrt(double(basis.columns) / a.rows);
    found->is_two_sided =
        found->norm_in(as_vectors(sample.data(), a.rows)) <= (given ? given_tolerance : 1e-11) * typical;
    return found;
}

template <class T>
NullSpace<T>::NullSpace(Device& device, const DeviceCsr<T>& basis)
    : device_(device),
      basis_(basis),
      adjoint_(store_in_place(device, transpose(device, basis, true))),
      weights_(device.block<T>({basis.columns, 1})) {}

template <class T>
void NullSpace<T>::weigh(Input<T> x) {
    adjoint_->apply(x, weights_.view);
    if (device_.ranks != nullptr)
        sum_over_ranks(device_, reinterpret_cast<double*>(weights_.view.data), dimension() * int(sizeof(T) / 8));
}

template <class T>
void NullSpace<T>::remove_from(Vectors<T> x) {
    const MatrixView<T> n = basis_.view();
    const T* weight = weights_.view.data;
    for (int c = 0; c < x.shape.columns; ++c) {
        weigh(x.slice(c, 1));
        device_.for_each(n.rows, [=] KRYLITE_FN(Index i) {
            for (Offset k = n.begin(i); k < n.end(i); ++k) x[{i, c}] -= n.value[k] * weight[n.column[k]];
        });
    }
}

template <class T>
double NullSpace<T>::norm_in(Input<T> x) {
    weigh(x);
    const Override<Ranks*> alone(device_.ranks, nullptr);  // each rank has all the weights
    return norm_of(device_, weights_.view.data, dimension());
}

#define INSTANTIATE(T) template class NullSpace<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
