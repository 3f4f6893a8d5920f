// Facts about a matrix that set-up and diagnosis ask for.
#pragma once

#include <optional>

#include "sparse/device_csr.hpp"
#include "sparse/profile.hpp"

namespace krylite::KRYLITE_DEVICE {

Index longest_row_of(const Device& device, const Pattern& pattern);

template <class T>
Profile profile_of(const Device& device, const DeviceCsr<T>& matrix, Index most_rows = Profile::most_rows);

template <class T>
Array<T> diagonal_of(const Device& device, const DeviceCsr<T>& matrix);

/// `node_size_of` a matrix on the device: the unknowns of one node, or 1 if the entries come in no blocks.
template <class T>
int block_size_of(const Device& device, const DeviceCsr<T>& matrix);

/// Whether some rows are so long that a product of the matrix with itself would be far denser.
constexpr bool has_hubs(double longest_row, double mean_length) { return longest_row > 8 * mean_length + 16; }

struct RowSizes {
    Array<double> of_row;  ///< the largest magnitude in each row
    double largest = 0;
    double smallest = 0;  ///< among rows that are not zero
    bool has_zero_row = false;
    bool has_zero_diagonal = false;
    int diagonal_sign = 0;       ///< of its real parts, zeros aside; 0 if they have both signs
    bool is_triangular = false;  ///< but not diagonal
    /// The largest sum of a row's other magnitudes over that of its diagonal entry: at most 1 if A is dominant.
    double off_diagonal_weight = 0;
    Index longest_row = 0;
    double largest_sum = 0;  ///< of a row's entries, as a share of its size
    /// Each row has an entry of this share of its size towards the first row, and one towards the last.
    double weakest_chain_link = 0;

    [[nodiscard]] bool diagonal_has_one_sign() const { return diagonal_sign != 0 && !has_zero_diagonal; }
};

/// Of this process's rows, which may have the ghosts as further columns. All but `of_row` hold for all ranks.
template <class T>
RowSizes row_sizes_of(const Device& device, const DeviceCsr<T>& matrix);

/// Whether the `gap` between A(i, j) and its mirror is too wide, given the largest magnitudes in rows i and j.
KRYLITE_INLINE bool breaks_symmetry(double gap, double tolerance, const double* row_size, Index i, Index j) {
    return gap > 0 && gap > tolerance * std::sqrt(row_size[i]) * std::sqrt(row_size[j]);
}

template <class T>
struct Asymmetry {
    Offset row, column;
    T value, mirror;
};

/// The first entry that differs from its conjugate mirror by more than `tolerance` of the size of their two rows.
template <class T>
std::optional<Asymmetry<T>> find_asymmetry(const Device& device, const DeviceCsr<T>& matrix, const RowSizes& sizes,
                                           double tolerance);

}  // namespace krylite::KRYLITE_DEVICE
