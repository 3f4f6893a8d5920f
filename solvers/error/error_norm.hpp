// The norm in which x must be right: the largest error in each segment, against the size that matters there. That is
// the least of x's magnitude, of how much it varies, and of how far it is from the guess.
#pragma once

#include "solvers/error/error_check.hpp"
#include "solvers/error/segments.hpp"

namespace krylite::KRYLITE_DEVICE {

/// By label.
struct SegmentSizes {
    double magnitude[Segments::most_labels];
    double scale[Segments::most_labels];  ///< the size that matters
};

template <class T>
class ErrorNorm {
public:
    ErrorNorm(const Device& device, const SystemMatrix<T>& system, bool has_null_space);

    /// Makes room for exactly this many columns.
    void reserve(const Device& device, int columns);
    /// Fits one column's norm to x, and measures its residual r. All are single vectors, and the guess may be absent.
    BackwardError fit(const Device& device, const SystemMatrix<T>& system, int column, Input<T> b, Input<T> x,
                      Input<T> guess, Input<T> r);
    /// Of a correction to the x that the column's norm was fitted to.
    double of(const Device& device, int column, Input<T> correction);

    /// What each row makes of an x of the size that matters, up to a factor for each column.
    [[nodiscard]] Input<double> row_weights(const SystemMatrix<T>& system, int columns) const;
    [[nodiscard]] Contrast contrast() const { return segments_.contrast; }

    BackwardError weigh_rows(const Device& device, const SystemMatrix<T>& system, int column, Input<T> r);

private:
    Segments segments_;
    Index rows_;
    std::vector<SegmentSizes> sizes_;  ///< of each column
    Array<SegmentSizes> sizes_on_device_;
    Block<double> weights_;  ///< only with several segments
};

}  // namespace krylite::KRYLITE_DEVICE
