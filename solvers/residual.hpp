// The recomputed residual. It comes from the caller's own CSR arrays, so no conversion can spoil a verdict.
#pragma once

#include <vector>

#include "solvers/stopping.hpp"
#include "sparse/system_matrix.hpp"

namespace krylite::KRYLITE_DEVICE {

/// A sum of squares that neither overflows nor underflows: large and small terms are scaled and summed apart.
struct SafeSquares {
    static constexpr double shrink = 0x1p-600, grow = 0x1p600;

    double large, middling, small;

    KRYLITE_INLINE static SafeSquares of(double size) {
        const bool is_large = size > 0x1p450, is_small = size < 0x1p-450;
        const double scaled = size * (is_large ? shrink : is_small ? grow : 1.0);
        const double square = scaled * scaled;
        return {is_large ? square : 0, is_large || is_small ? 0 : square, is_small ? square : 0};
    }
    [[nodiscard]] double root() const {
        return std::hypot(std::hypot(std::sqrt(large) * grow, std::sqrt(middling)), std::sqrt(small) * shrink);
    }
};

struct NormSums {
    SafeSquares plain, weighted, reducible, rounding;
};

/// How the rows of a residual count.
struct Weighing {
    Input<double> divisor{};  ///< of each row, in place of its largest entry. `Norms::rounding` is then weighted too
    /// An entry below both of these is left out of the next run, so that it does not drown the rows that still matter.
    PerColumn<double> negligible{}, negligible_weighted{};
};

template <class T>
class Residual {
public:
    Residual(const Device& device, const SystemMatrix<T>& system);

    void reserve(const Device& device, int columns) { a_->reserve(device, columns); }

    /// r = b - A x, less the entries that rounding would not let fall. Returns the norms of the whole of it.
    std::vector<Norms> recompute(const Device& device, Input<T> b, Input<T> x, Vectors<T> r,
                                 const Weighing& weighing = {});
    /// The same with each row summed in twice the precision, so that r is right even where it is all rounding.
    std::vector<Norms> recompute_exactly(const Device& device, Input<T> b, Input<T> x, Vectors<T> r);
    std::vector<Norms> norms_of(const Device& device, Input<T> b, const Weighing& weighing = {});

    /// Queues the sums for r = b - product, which takes the product's place. With no product, for b.
    void measure(const Device& device, Input<T> b, Input<T> x, Vectors<T> product, const Weighing& weighing);

private:
    std::vector<Norms> collect(const Device& device, int columns);

    std::shared_ptr<Operator<T>> a_;
    DeviceCsr<T> matrix_;
    OffDiagonalBlock<T> off_diagonal_;
    Array<double> row_size_;
    Array<NormSums> sums_;
};

}  // namespace krylite::KRYLITE_DEVICE
