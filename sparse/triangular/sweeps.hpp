// Triangular solves.
#pragma once

#include <memory>

#include "sparse/device_csr.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

enum class Triangles { lower, upper, both };

/// The order in which the rows of a triangle can be solved, and which of them at once. Each device has its own.
struct Schedule;

/// Solves with one triangle of a matrix, or with the lower and then the upper. The lower one of two has a unit
/// diagonal.
template <class T>
class Sweeps : public Operator<T> {
public:
    /// `values` go with the whole pattern. A null `inverse_diagonal` stands for ones.
    virtual void set_values(const Device& device, const Pattern& source, const T* values,
                            const T* inverse_diagonal) = 0;
    /// The same with a diagonal, but in single precision where that is faster and would not show. Returns whether it
    /// is.
    virtual bool set_rounded_values(const Device& device, const Pattern& source, const T* values,
                                    const T* inverse_diagonal) {
        set_values(device, source, values, inverse_diagonal);
        return false;
    }
    /// Of the first triangle.
    [[nodiscard]] virtual const Schedule& schedule() const = 0;
};

/// `source` is the pattern of A(rows, columns), and the vectors keep the numbering of A. Empty orders are the natural
/// one.
template <class T>
std::unique_ptr<Sweeps<T>> make_sweeps(const Device& device, const Pattern& source, Triangles triangles,
                                       const Array<Index>& rows = {}, const Array<Index>& columns = {});

}  // namespace krylite::KRYLITE_DEVICE
