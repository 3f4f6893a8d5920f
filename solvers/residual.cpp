#include "solvers/residual.hpp"

#include "core/algorithms.hpp"
#include "sparse/distributed/distributed.hpp"
#include "sparse/formats/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A sum of products with its rounding errors summed beside it: the compensated dot product, Dot2.
struct CompensatedSum {
    double sum;
    double error = 0;

    KRYLITE_INLINE void add(double a, double b) {
        // As a plain product, the compiler could fuse this into the sum below, and its error would be lost.
        const double product = std::fma(a, b, 0.0);
        const double next = sum + product;
        const double taken = next - sum;
        error += std::fma(a, b, -product) + ((sum - (next - taken)) + (product - taken));
        sum = next;
    }
    [[nodiscard]] KRYLITE_INLINE double total() const { return sum + error; }
};

template <class T>
struct CompensatedResidual {
    CompensatedSum real, imaginary;
    double magnitudes = 0;  ///< of the products

    KRYLITE_ON_DEVICE void subtract_row(const MatrixView<T>& a, Index i, const T* x) {
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            const T entry = a.value[k];
            const T unknown = x[a.column[k]];
            magnitudes += magnitude(entry) * magnitude(unknown);
            real.add(-real_part(entry), real_part(unknown));
            if constexpr (is_complex<T>) {
                real.add(entry.im, unknown.im);
                imaginary.add(-entry.re, unknown.im);
                imaginary.add(-entry.im, unknown.re);
            }
        }
    }
    [[nodiscard]] KRYLITE_ON_DEVICE T total() const {
        if constexpr (is_complex<T>) {
            return {real.total(), imaginary.total()};
        } else {
            return real.total();
        }
    }
};

}  // namespace

template <class T>
Residual<T>::Residual(const Device& device, const SystemMatrix<T>& system)
    : a_(system.is_matrix_free ? system.product
                               : with_off_diagonal<T>(device, store_in_place(device, system.a), system.off_diagonal)),
      matrix_(system.a),
      off_diagonal_(system.off_diagonal),
      row_size_(system.sizes.of_row),
      sums_(device.array<NormSums>(max_columns)) {}

template <class T>
void Residual<T>::measure(const Device& device, Input<T> b, Input<T> x, Vectors<T> product, const Weighing& weighing) {
    const double* row_size = row_size_.data();
    const Input<double> divisor = weighing.divisor ? weighing.divisor : Input<double>{row_size, b.shape, 0};
    const auto weighs_rounding = bool(weighing.divisor);
    const PerColumn<double> negligible = weighing.negligible;
    const PerColumn<double> negligible_weighted = weighing.negligible_weighted;
    sum_entries(device, b.shape, Members<NormSums>{sums_.data(), sizeof(NormSums)}, [=] KRYLITE_FN(Entry i) {
        const T r = product ? b[i] - product[i] : b[i];
        const double size = magnitude(r);
        const double weight = divisor && divisor[i] > 0 ? divisor[i] : 1;
        const double weighted = size / weight;
        // The last bit of a penalty row would otherwise drown out all the other rows.
        const bool is_noise = size <= 2 * epsilon<T> * magnitude(b[i]);
        const bool is_negligible = size < negligible[i.column] && weighted < negligible_weighted[i.column];
        const bool is_left_out = is_noise || is_negligible;
        if (product) product[i] = is_left_out ? T(0) : r;
        const double rounding = x ? epsilon<T> * (row_size != nullptr ? row_size[i.row] : 0) * magnitude(x[i]) : 0;
        return NormSums{SafeSquares::of(size), SafeSquares::of(weighted), SafeSquares::of(is_left_out ? 0 : size),
                        SafeSquares::of(weighs_rounding ? rounding / weight : rounding)};
    });
}

template <class T>
std::vector<Norms> Residual<T>::collect(const Device& device, int columns) {
    std::vector<Norms> norms;
    for (const NormSums& sums : device.download(sums_.data(), columns)) {
        norms.push_back({sums.plain.root(), sums.weighted.root(), sums.reducible.root(), sums.rounding.root()});
    }
    return norms;
}

template <class T>
std::vector<Norms> Residual<T>::recompute(const Device& device, Input<T> b, Input<T> x, Vectors<T> r,
                                          const Weighing& weighing) {
    a_->apply(device, x, r);
    measure(device, b, x, r, weighing);
    return collect(device, b.shape.columns);
}

template <class T>
std::vector<Norms> Residual<T>::recompute_exactly(const Device& device, Input<T> b, Input<T> x, Vectors<T> r) {
    const MatrixView<T> a = matrix_.view();
    const MatrixView<T> off_diagonal = off_diagonal_.entries.view();
    PerColumn<double> rounding{};
    for (int c = 0; c < b.shape.columns; ++c) {
        Array<T> ghosts;
        if (off_diagonal_) {
            const std::vector<T> fetched =
                off_diagonal_.halo->fetch(*device.ranks, device.download(x.column(c), a.rows));
            ghosts = device.copy_of(fetched.data(), std::ssize(fetched));
            device.wait();
        }
        const T* ghost = ghosts.data();
        const auto of_row = [=] KRYLITE_FN(Index i) {
            CompensatedResidual<T> row{{real_part(b[{i, c}])}, {imaginary_part(b[{i, c}])}};
            row.subtract_row(a, i, x.column(c));
            if (off_diagonal.rows > 0) row.subtract_row(off_diagonal, i, ghost);
            r[{i, c}] = row.total();
            return SafeSquares::of(epsilon<T> * row.magnitudes);
        };
        rounding.value[c] = allreduce(device.ranks, device.sum<SafeSquares>(a.rows, of_row, matrix_.walk())).root();
    }
    std::vector<Norms> norms = norms_of(device, r);
    for (int c = 0; c < b.shape.columns; ++c) norms[c].rounding = rounding[c];
    return norms;
}

template <class T>
std::vector<Norms> Residual<T>::norms_of(const Device& device, Input<T> b, const Weighing& weighing) {
    measure(device, b, {}, {}, weighing);
    return collect(device, b.shape.columns);
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(Residual)

}  // namespace krylite::KRYLITE_DEVICE
