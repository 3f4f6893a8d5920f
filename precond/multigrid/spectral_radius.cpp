#include "precond/multigrid/spectral_radius.hpp"

#include "core/algorithms.hpp"
#include "core/hash.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int steps = 12;

template <class T>
Array<T> scrambled_vector(const Device& device, Index rows) {
    return tabulate<T>(device, rows, [=] KRYLITE_FN(Index i) { return T(Real<T>(int(scramble(i) % 2001) - 1000)); });
}

template <class T>
double real_dot(const Device& device, Index rows, const T* u, const T* v) {
    return allreduce(device.ranks, device.sum(rows, [=] KRYLITE_FN(Index i) { return real_part(inner(u[i], v[i])); }));
}

/// One row of a symmetric tridiagonal matrix.
struct LanczosRow {
    double left, diagonal;
};

/// Counted from the smallest, by bisection: a shift leaves a negative pivot for each eigenvalue below it.
double eigenvalue(const std::vector<LanczosRow>& matrix, std::size_t number) {
    double low = 0;
    double high = 0;
    for (const LanczosRow& row : matrix) high += std::fabs(row.diagonal) + 2 * row.left;
    for (int halving = 0; halving < 30; ++halving) {
        const double shift = (low + high) / 2;
        double pivot = 1;
        std::size_t below = 0;
        for (const LanczosRow& row : matrix) {
            pivot = row.diagonal - shift - squared(row.left) / pivot;
            if (pivot == 0) pivot = -DBL_EPSILON * shift;
            if (pivot < 0) ++below;
        }
        if (below > number) {
            high = shift;
        } else {
            low = shift;
        }
    }
    return high;
}

}  // namespace

template <class T>
double radius_by_power_iteration(const Device& device, Operator<T>& a, Operator<T>& m, Index rows) {
    const Array<T> vector = scrambled_vector<T>(device, rows);
    const Array<T> product = device.array<T>(rows);
    const Vectors<T> x = as_vectors(vector.data(), rows);
    const Vectors<T> y = as_vectors(product.data(), rows);
    // With x = M y, the sum of x y is a norm that does not depend on the units of the rows.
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

// With z = M q, each step is  next q = (A z - alpha q) / length - older q length / older length.
template <class T>
EigenvalueRange range_by_lanczos(const Device& device, Operator<T>& a, Operator<T>& m, const Array<T>& inverse_size,
                                 double enough) {
    const auto rows = Index(inverse_size.size());
    Array<T> newer = scrambled_vector<T>(device, rows);
    T* start = newer.data();
    const T* inverse = inverse_size.data();
    // So scaled, it favours no part of the matrix, whatever the contrast between them.
    device.for_each(rows, [=] KRYLITE_FN(Index i) {
        start[i] = inverse[i] == T(0) ? T(0) : start[i] / Real<T>(std::sqrt(magnitude(inverse[i])));
    });
    Array<T> older = device.zeros<T>(rows);
    const Array<T> preconditioned = device.array<T>(rows);
    const Array<T> product = device.array<T>(rows);
    const Vectors<T> z = as_vectors(preconditioned.data(), rows);
    const Vectors<T> a_z = as_vectors(product.data(), rows);
    std::vector<LanczosRow> tridiagonal;
    double older_length = 1;
    for (int step = 0; step < steps; ++step) {
        m.apply(device, as_vectors(newer.data(), rows), z);
        const double qz = real_dot(device, rows, z.data, newer.data());
        const double length = std::sqrt(std::fabs(qz));
        // Only rounding is left once the vectors span an invariant subspace.
        if (!is_finite(length) || length <= (step > 0 ? 1e-4 * std::fabs(tridiagonal.back().diagonal) : 0)) break;
        a.apply(device, z, a_z);
        const double alpha = real_dot(device, rows, z.data, a_z.data) / qz;
        tridiagonal.push_back({step > 0 ? length : 0, alpha});
        if (eigenvalue(tridiagonal, step) > enough) break;
        const T* q = newer.data();
        T* next = older.data();
        const auto shrink = Real<T>(1 / length);
        const auto along_older = Real<T>(length / older_length);
        device.for_each(rows, [=] KRYLITE_FN(Index i) {
            next[i] = shrink * (a_z.data[i] - Real<T>(alpha) * q[i]) - along_older * next[i];
        });
        std::swap(newer, older);
        older_length = length;
    }
    const double largest = tridiagonal.empty() ? 0 : eigenvalue(tridiagonal, tridiagonal.size() - 1);
    return largest > 0 ? EigenvalueRange{eigenvalue(tridiagonal, 0), largest} : EigenvalueRange{1, 1};
}

KRYLITE_INSTANTIATE(radius_by_power_iteration)
KRYLITE_INSTANTIATE(range_by_lanczos)

}  // namespace krylite::KRYLITE_DEVICE
