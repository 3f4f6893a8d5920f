// The recomputed residual. It comes from the caller's own CSR arrays, so no conversion can spoil a verdict.
#pragma once

#include <vector>

#include "solvers/corrector.hpp"
#include "solvers/referee.hpp"
#include "sparse/storage.hpp"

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
    SafeSquares plain, weighted, reducible;
};

template <class T>
class Residual {
public:
    Residual(Device& device, const Subject<T>& subject);

    void reserve(int columns) { a_->reserve(columns); }

    /// r = b - A x, less the entries that rounding would not let fall. Returns the norms of the whole of it.
    std::vector<Norms> recompute(Input<T> b, Input<T> x, Vectors<T> r);
    std::vector<Norms> norms_of(Input<T> b);
    /// About the norm of the residual that rounding this one vector would leave, even if it were exact.
    double floor_for(Input<T> x);

    /// Queues the sums for b - product. With no product, for b.
    void measure(Input<T> b, Vectors<T> product);

private:
    std::vector<Norms> collect(int columns);

    std::shared_ptr<Operator<T>> a_;
    Array<double> row_size_;
    Array<NormSums> sums_;
};

}  // namespace krylite::KRYLITE_DEVICE
