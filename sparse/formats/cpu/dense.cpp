#include "sparse/formats/dense.hpp"

#include <Eigen/Core>
#include <complex>

namespace krylite::on_cpu {

void prepare_dense(const Device& /*device*/) {}

// Threads take fixed bands of rows, so the bits do not depend on their number.
template <class T>
void multiply_dense(const Device& device, const T* a, Input<T> x, Vectors<T> y) {
    using Scalar = std::conditional_t<is_complex<T>, std::complex<Real<T>>, T>;
    using Band = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Column = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
    if (device.stop_mask.closed()) return;
    const Offset width = x.shape.rows;
    const Chunks bands{y.shape.rows, 16};
    bands.run(bands.total * width / 4, [&](int band) {
        const Offset first = bands.begin(band);
        const Offset height = bands.end(band) - first;
        const Eigen::Map<const Band> rows(reinterpret_cast<const Scalar*>(a + first * width), height, width);
        for (int c = 0; c < x.shape.columns; ++c) {
            Eigen::Map<Column>(reinterpret_cast<Scalar*>(y.column(c) + first), height).noalias() =
                rows * Eigen::Map<const Column>(reinterpret_cast<const Scalar*>(x.column(c)), width);
        }
    });
}

KRYLITE_INSTANTIATE(multiply_dense)

}  // namespace krylite::on_cpu
