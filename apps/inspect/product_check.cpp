#include "apps/inspect/product_check.hpp"

#include <limits>

#include "core/hash.hpp"
#include "core/matrix_data.hpp"

namespace krylite::app {

template <class T>
ProductCheck<T>::ProductCheck(const CsrView<T>& a) : x_(a.columns), y_(a.rows), slack_(a.rows) {
    const auto draw = [](std::uint64_t place) { return 0.5 + double(scramble(place) >> 11) * 0x1p-54; };
    for (std::size_t j = 0; j < x_.size(); ++j) {
        x_[j] = draw(2 * j);
        if constexpr (is_std_complex<T>) x_[j].imag(draw(2 * j + 1));
    }
    using Limits = std::numeric_limits<double>;
#pragma omp parallel for schedule(dynamic, 1024)
    for (Index row = 0; row < a.rows; ++row) {
        T sum = 0;
        double magnitude = Limits::min();
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
            const T term = a.value[k] * x_[a.column[k]];
            sum += term;
            magnitude += std::abs(term);
        }
        y_[row] = sum;
        slack_[row] = 2 * Limits::epsilon() * double(a.row_start[row + 1] - a.row_start[row] + 4) * magnitude;
    }
}

template <class T>
bool ProductCheck<T>::accepts(std::span<const T> y) const {
    if (y.size() != y_.size()) return false;
    bool right = true;
#pragma omp parallel for reduction(&& : right)
    for (std::size_t row = 0; row < y.size(); ++row) {
        right = right && (y[row] == y_[row] || std::abs(y[row] - y_[row]) <= slack_[row]);
    }
    return right;
}

template class ProductCheck<double>;
template class ProductCheck<ComplexDouble>;

}  // namespace krylite::app
