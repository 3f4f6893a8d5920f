// The small least-squares problem of GMRES, kept on the device and worked on by one thread.
#pragma once

#include "core/scalar.hpp"

namespace krylite {

template <class W>
struct Hessenberg {
    struct Rotation {
        W cosine;
        double sine;
        W solved;     ///< this row of the rotated right-hand side
        double open;  ///< the next row: the residual norm, up to its sign
    };

    W* entries;  ///< H, by columns
    W* rotated;  ///< the triangle that the rotations make of H, by columns
    Rotation* rotation;
    double first_norm;
    double noise;  ///< a pivot below this share of the first is a rounding error

    /// Column j has j + 2 entries.
    KRYLITE_INLINE static constexpr Offset start(int j) { return Offset{j} * (j + 3) / 2; }
    [[nodiscard]] KRYLITE_INLINE W* column(int j) const { return entries + start(j); }

    /// Rotates the last column, j, perhaps once more after it was refined. False if it adds nothing to the others.
    [[nodiscard]] KRYLITE_INLINE bool rotate(int j) const {
        const W* __restrict h = column(j);
        const Rotation* __restrict earlier = rotation;
        W* __restrict out = rotated + start(j);
        W pending = h[0];
        KRYLITE_UNROLL(4)
        for (int k = 0; k < j; ++k) {
            out[k] = conjugate(earlier[k].cosine) * pending + earlier[k].sine * h[k + 1];
            pending = earlier[k].cosine * h[k + 1] - earlier[k].sine * pending;
        }
        const double length = std::sqrt(squared(pending) + squared(h[j + 1]));
        // With a singular matrix, dividing by such a pivot would spoil the least-squares iterate that is already there.
        const double least = j > 0 ? noise * real_part(rotated[0]) : 0;
        if (!(length > least && is_finite(length))) return false;
        const double open = j > 0 ? earlier[j - 1].open : first_norm;
        const double sine = real_part(h[j + 1]) / length;
        out[j] = length;
        rotation[j] = {pending / length, sine, W(0), -sine * open};
        return true;
    }

    /// Leaves in rotation[k].solved the y that minimises |first_norm e1 - H y| over `size` columns.
    KRYLITE_INLINE void solve(int size) const {
        for (int j = size - 1; j >= 0; --j) {
            W sum = conjugate(rotation[j].cosine) * (j > 0 ? rotation[j - 1].open : first_norm);
            KRYLITE_UNROLL(4)
            for (int k = j + 1; k < size; ++k) sum -= rotated[start(k) + j] * rotation[k].solved;
            rotation[j].solved = sum / real_part(rotated[start(j) + j]);
        }
    }
};

}  // namespace krylite
