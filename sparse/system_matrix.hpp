// A square matrix with its traits, each found once and by one rule. It is what every set-up starts from.
#pragma once

#include <functional>

#include "sparse/analysis.hpp"
#include "sparse/distributed/halo.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Copies share the arrays.
template <class T>
struct SystemMatrix {
    DeviceCsr<T> a;                      ///< on several ranks, the diagonal block of this one
    OffDiagonalBlock<T> off_diagonal{};  ///< and the rest of its rows
    RowSizes sizes{};
    /// The first call takes a pass over the matrix.
    std::function<bool()> is_hermitian{};
    int known_node_size = 0;  ///< from the user, or from the matrix that this one was made of

    /// All of A in its fast format, for parts that multiply by it.
    std::shared_ptr<Operator<T>> product{};
    bool is_matrix_free = false;  ///< `a` then has a size and no arrays
    Array<Index> callers_row{};   ///< of each row; empty if they are numbered alike
    Array<T> inverse_l1{};        ///< see `inverse_l1_of`; empty unless multigrid has made it

    Offset global_nonzeros = a.nonzeros();

    [[nodiscard]] Offset global_rows() const { return off_diagonal ? off_diagonal.halo->global_rows() : a.rows; }
    [[nodiscard]] Offset first_row(const Device& device) const {
        return off_diagonal ? off_diagonal.halo->first_row[device.ranks->rank] : 0;
    }
    /// Whether it passes the cheap tests for a Hermitian definite matrix, of either sign.
    [[nodiscard]] bool looks_definite() const { return sizes.diagonal_has_one_sign() && is_hermitian(); }
    /// The unknowns of one node, the same on all ranks.
    [[nodiscard]] int node_size(const Device& device) const;
    /// Whether nodes have several unknowns, and their couplings are far from symmetric throughout, as transport makes
    /// them. Rows that a boundary condition has replaced do not count.
    [[nodiscard]] bool is_coupled_flow(const Device& device) const;
    /// The number that the caller knows a row by, from 1.
    [[nodiscard]] Index name_of(const Device& device, Index row) const {
        return 1 + (callers_row.empty() ? row : device.read(callers_row.data() + row));
    }
};

/// The caller's matrix. With a halo, its last columns are the ghosts.
template <class T>
SystemMatrix<T> system_matrix_of(const Device& device, const DeviceCsr<T>& rows,
                                 const std::shared_ptr<const Halo>& halo);

/// A coarse level of `parent`, whose symmetry it inherits.
template <class T>
SystemMatrix<T> derived_from(const Device& device, const SystemMatrix<T>& parent, DeviceCsr<T> a,
                             OffDiagonalBlock<T> off_diagonal = {});

/// On one process. It may be Hermitian even if `parent` is not.
template <class T>
SystemMatrix<T> diagonal_block_of(const Device& device, const SystemMatrix<T>& parent, DeviceCsr<T> a);

}  // namespace krylite::KRYLITE_DEVICE
