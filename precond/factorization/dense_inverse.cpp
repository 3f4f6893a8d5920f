// The explicit inverse of a small matrix. One product applies it, where sweeps over factors would be a chain of waits.
#include "core/error.hpp"
#include "precond/gauss_jordan.hpp"
#include "precond/relaxation/diagonal.hpp"
#include "sparse/formats/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Index most_rows = 2000;

template <class T>
struct Square {
    const T* entries;
    Index size;

    KRYLITE_INLINE T operator()(int i, int j) const { return entries[i * size + j]; }
};

/// With no exchange of rows. A pivot that is only rounding pins its unknown to zero, which suits a singular matrix.
template <class T>
Array<Wide<T>> inverse_of(const Device& device, const MatrixView<T>& a, const T* inverse_l1) {
    using W = Wide<T>;
    const Index n = a.rows;
    const double smallest_pivot = is_single<T> ? 3e-5 : 1e-12;
    const int lanes = is_gpu ? n : 1;
    Array<W> now = tabulate<W>(device, n * n, [=] KRYLITE_FN(Index e) { return W(a.at(e / n, e % n)); });
    Array<W> next = device.array<W>(n * n);
    for (Index k = 0; k < n; ++k) {
        const Square<W> from{now.data(), n};
        W* to = next.data();
        device.for_each(n * lanes, [=] KRYLITE_FN(Index thread) {
            const Index i = thread / lanes;
            const W pivot = from(k, k);
            const W inverse = magnitude(pivot) * magnitude(inverse_l1[k]) > smallest_pivot ? W(1) / pivot : W(0);
            for (Index j = thread % lanes; j < n; j += lanes)
                to[i * n + j] = after_gauss_jordan_step(from, k, inverse, i, j);
        });
        std::swap(now, next);
    }
    return now;
}

template <class T>
struct DenseInverse : Preconditioner<T> {
    Stored<T> inverse;

    explicit DenseInverse(Stored<T> stored) : inverse(std::move(stored)) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override { inverse->apply(device, x, y); }
};

template <class T>
std::unique_ptr<Preconditioner<T>> make_dense_inverse(const SetupContext<T>& given) {
    const Device& device = given.device;
    const SystemMatrix<T>& matrix = given.matrix;
    const Index n = matrix.a.rows;
    if (n > most_rows) throw bad_input("dense_inverse takes at most {} rows, but there are {}. Try lu", most_rows, n);
    const Array<T> inverse_l1 =
        matrix.inverse_l1.empty() ? inverse_l1_of(device, matrix, diagonal_of(device, matrix.a)) : matrix.inverse_l1;
    const Array<Wide<T>> entries = inverse_of(device, matrix.a.view(), inverse_l1.data());
    const Wide<T>* entry = entries.data();
    const Array<Offset> row_start = tabulate<Offset>(device, n + 1, [=] KRYLITE_FN(Index i) { return i * n; });
    const Array<Index> column = tabulate<Index>(device, n * n, [=] KRYLITE_FN(Index e) { return e % n; });
    const Array<T> value = tabulate<T>(device, n * n, [=] KRYLITE_FN(Index e) { return T(entry[e]); });
    return std::make_unique<DenseInverse<T>>(store_as_csr<T>(device, {{n, n, row_start, column}, value}));
}

}  // namespace

PreconditionerKind dense_inverse_preconditioner() {
    return {.make = [](const auto& given) { return make_dense_inverse(given); },
            .traits = {.definite = Definite::if_matrix_is, .is_direct = true}};
}

}  // namespace krylite::KRYLITE_DEVICE
