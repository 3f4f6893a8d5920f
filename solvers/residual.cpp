#include "solvers/residual.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
Residual<T>::Residual(Device& device, const Subject<T>& subject)
    : a_(subject.free_operator ? subject.free_operator
                               : with_border<T>(store_in_place(device, subject.a), subject.border)),
      row_size_(subject.sizes.of_row),
      sums_(device.array<NormSums>(max_columns)) {}

template <class T>
void Residual<T>::measure(Input<T> b, Vectors<T> product) {
    const double* row_size = row_size_.data();
    sum_entries(a_->device, b.shape, Members<NormSums>{sums_.data(), sizeof(NormSums)}, [=] KRYLITE_FN(Entry i) {
        const T r = product ? b[i] - product[i] : b[i];
        const double size = magnitude(r);
        const double weighted = size / (row_size != nullptr && row_size[i.row] > 0 ? row_size[i.row] : 1);
        // The last bit of a penalty row would otherwise drown out all the other rows.
        const bool is_noise = size <= 2 * epsilon<T> * magnitude(b[i]);
        if (product) product[i] = is_noise ? T(0) : r;
        return NormSums{SafeSquares::of(size), SafeSquares::of(weighted), SafeSquares::of(is_noise ? 0 : size)};
    });
}

template <class T>
std::vector<Norms> Residual<T>::collect(int columns) {
    std::vector<Norms> norms;
    for (const NormSums& sums : a_->device.download(sums_.data(), columns)) {
        norms.push_back({sums.plain.root(), sums.weighted.root(), sums.reducible.root()});
    }
    return norms;
}

template <class T>
std::vector<Norms> Residual<T>::recompute(Input<T> b, Input<T> x, Vectors<T> r) {
    a_->apply(x, r);
    measure(b, r);
    return collect(b.shape.columns);
}

template <class T>
std::vector<Norms> Residual<T>::norms_of(Input<T> b) {
    measure(b, {});
    return collect(b.shape.columns);
}

template <class T>
double Residual<T>::floor_for(Input<T> x) {
    const double* row_size = row_size_.data();
    const auto rounding = [=]
        KRYLITE_FN(Index i) { return SafeSquares::of(epsilon<T> * row_size[i] * magnitude(x.data[i])); };
    return merged_terms(a_->device.ranks, a_->device.template sum<SafeSquares>(x.shape.rows, rounding)).root();
}

#define INSTANTIATE(T) template class Residual<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
