// The vectors that a singular matrix sends to zero: those that the caller gave, or a constant on each floating region.
#pragma once

#include <memory>

#include "sparse/formats/storage.hpp"
#include "sparse/system_matrix.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class NullSpace {
public:
    /// Null if none is given or found. Throws if A does not send the given vectors to zero.
    /// A matrix that floats but for its rounding is replaced by the singular one that it was rounded from.
    static std::unique_ptr<NullSpace> of(const Device& device, SystemMatrix<T>& system, Input<T> given);
    /// The columns of `basis` are orthonormal.
    NullSpace(const Device& device, const DeviceCsr<T>& basis);

    /// Takes its part out of each column of x.
    void remove_from(const Device& device, Vectors<T> x);
    /// The norm of its part of one vector.
    double norm_in(const Device& device, Input<T> x);

    /// Whether one vector is A times ones in all floating rows. It is then nothing but rounding errors there.
    bool has_row_sums(const Device& device, const T* b) const;

    [[nodiscard]] Index dimension() const { return basis_.columns; }
    [[nodiscard]] std::vector<std::string> notes(bool projects_rhs) const;

    bool is_given = false;
    /// Whether it is the null space of A^H too. Then its part of b is the part that no x can meet.
    bool is_two_sided = false;
    double imbalance = 0;  ///< the largest share of a row that was taken off its diagonal

private:
    void weigh(const Device& device, Input<T> x);

    DeviceCsr<T> basis_;
    DeviceCsr<T> given_matrix_;
    OffDiagonalBlock<T> off_diagonal_;
    Stored<T> adjoint_;
    Block<T> weights_;
};

}  // namespace krylite::KRYLITE_DEVICE
