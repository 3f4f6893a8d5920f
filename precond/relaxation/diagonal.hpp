// Preconditioners that only scale each row. Methods and smoothers fuse them into their own loops.
#pragma once

#include "core/algorithms.hpp"
#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct DiagonalScaling : Preconditioner<T> {
    Array<T> values;
    Diagonal<T> diagonal;

    explicit DiagonalScaling(Array<T> entries) : values(std::move(entries)), diagonal{values.data(), 1, 1} {}
    explicit DiagonalScaling(T uniform) : diagonal{nullptr, uniform, T(1) / uniform} {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const Diagonal<T> d = diagonal;
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = d[i] * x[i]; });
    }
    [[nodiscard]] std::optional<Diagonal<T>> as_diagonal() const override { return diagonal; }
};

/// The inverse of each row's sum of magnitudes, with the diagonal's sign. A coarse row gets zero if its diagonal is
/// only the rounding of what it was `summed_from`, as that of a floating region is.
template <class T>
Array<T> inverse_l1_of(const Device& device, const SystemMatrix<T>& matrix, const Array<T>& diagonal,
                       const Array<T>& summed_from = {});

}  // namespace krylite::KRYLITE_DEVICE
