// The inverse of one small diagonal block, by one thread.
#pragma once

#include "precond/gauss_jordan.hpp"
#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
KRYLITE_INLINE void exchange(T& a, T& b) {
    const T kept = a;
    a = b;
    b = kept;
}

/// A copy of the diagonal block that begins at row `first`, or what elimination has made of it.
template <class T>
struct DenseBlock {
    T* corner;
    Offset stride;
    Index first;
    int size;

    KRYLITE_INLINE T& operator()(int i, int j) const { return corner[j * stride + i]; }

    /// False if the block is singular. It then holds the inverse of the diagonal of `a`, with 1 for a zero.
    [[nodiscard]] KRYLITE_ON_DEVICE bool invert_or_take_diagonal(const MatrixView<T>& a) const {
        if (invert(a)) return true;
        invert_diagonal_only(a);
        return false;
    }

    /// For a block that is to stay Hermitian and definite. False if a pivot falls below `share` of the entry of `a`.
    [[nodiscard]] KRYLITE_ON_DEVICE bool invert_definite(const MatrixView<T>& a, double share) const {
        for (int k = 0; k < size; ++k) {
            if (!(real_part((*this)(k, k) / a.at(first + k, first + k)) > share)) return false;
            eliminate(k);
        }
        return true;
    }

    KRYLITE_ON_DEVICE void copy_from(const MatrixView<T>& a) const {
        for (int k = 0; k < size * size; ++k) (*this)(k % size, k / size) = a.at(first + k % size, first + k / size);
    }

    /// Gauss-Jordan elimination in place, with partial pivoting. Returns false if the block is singular.
    [[nodiscard]] KRYLITE_ON_DEVICE bool invert(const MatrixView<T>& a) const {
        const DenseBlock& b = *this;
        int origin[largest_block], partner[largest_block];
        for (int i = 0; i < size; ++i) origin[i] = i;
        for (int k = 0; k < size; ++k) {
            const int p = pivot_row(k);
            partner[k] = p;
            exchange(origin[k], origin[p]);
            for (int j = 0; j < size; ++j) exchange(b(k, j), b(p, j));
            // A pivot is held against the entry that it came from, so the units of other rows and columns do not count.
            const double noise = 4 * size * epsilon<T> * magnitude(a.at(first + origin[k], first + k));
            if (!(magnitude(b(k, k)) > noise)) return false;
            eliminate(k);
        }
        for (int k = size - 1; k >= 0; --k) {
            for (int i = 0; i < size; ++i) exchange(b(i, k), b(i, partner[k]));
        }
        return all_finite();
    }

    [[nodiscard]] KRYLITE_ON_DEVICE int pivot_row(int k) const {
        int best = k;
        for (int i = k + 1; i < size; ++i) best = magnitude((*this)(i, k)) > magnitude((*this)(best, k)) ? i : best;
        return best;
    }

    KRYLITE_ON_DEVICE void eliminate(int k) const {
        const DenseBlock& b = *this;
        const T inverse = T(1) / b(k, k);
        // Each entry is made from those in the pivot's row and column, so these change last.
        for (int row = 1; row <= size; ++row) {
            const int i = (k + row) % size;
            for (int j = k + 1; j < size; ++j) b(i, j) = after_gauss_jordan_step(b, k, inverse, i, j);
            for (int j = 0; j <= k; ++j) b(i, j) = after_gauss_jordan_step(b, k, inverse, i, j);
        }
    }

    [[nodiscard]] KRYLITE_ON_DEVICE bool all_finite() const {
        for (int k = 0; k < size * size; ++k) {
            if (!is_finite((*this)(k % size, k / size))) return false;
        }
        return true;
    }

    KRYLITE_ON_DEVICE void invert_diagonal_only(const MatrixView<T>& a) const {
        for (int i = 0; i < size; ++i) {
            const T inverse = T(1) / a.at(first + i, first + i);
            for (int j = 0; j < size; ++j) (*this)(i, j) = 0;
            (*this)(i, i) = is_finite(inverse) ? inverse : T(1);
        }
    }
};

}  // namespace krylite::KRYLITE_DEVICE
