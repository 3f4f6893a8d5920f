// The step from one level to the next: aggregates and patterns, which are kept, and values, which can be renewed.
#pragma once

#include <memory>

#include "precond/multigrid/coarsening_types.hpp"
#include "sparse/algebra/galerkin_product.hpp"
#include "sparse/formats/storage.hpp"
#include "sparse/system_matrix.hpp"

namespace krylite::KRYLITE_DEVICE {

/// What a level's unknowns stand for.
template <class T>
struct Nodes {
    int size = 1;          ///< unknowns of each
    Block<Wide<T>> modes;  ///< what the next level must keep. With none, that is a constant for each unknown of a node
};

/// The weight of the l1-Jacobi step that smooths a transfer, times the spectral radius of that step's matrix.
constexpr double transfer_damping = 1.5;

template <class T>
class Coarsening {
public:
    Coarsening() = default;
    Coarsening(const Coarsening&) = delete;
    Coarsening& operator=(const Coarsening&) = delete;
    virtual ~Coarsening() = default;

    /// Brings the transfers up to date with the matrix, and returns R A P. `l1_radius` is the spectral radius of A
    /// scaled by its `inverse_l1`.
    virtual DeviceCsr<T> coarsen(const Device& device, const SystemMatrix<T>& matrix, double l1_radius) = 0;

    /// The next level's off-diagonal block, for a kind that works over ranks.
    virtual OffDiagonalBlock<T> coarsen_off_diagonal(const Device& /*device*/, const OffDiagonalBlock<T>& /*block*/) {
        return {};
    }

    /// Makes the transfers sum over each group, and spread over it.
    void transfer_by(const Groups& groups);

    Index rows = 0;  ///< of the next level
    Nodes<T> nodes;  ///< likewise
    std::unique_ptr<Operator<T>> restriction, prolongation;
    /// The transfers are the tentative ones, and the cycle stands in for their smoothing with one more sweep.
    bool is_folded = false;
    /// Its corrections come out too small, so the cycle enlarges them, and takes Krylov steps if it may.
    bool is_piecewise_constant = false;
    bool is_anisotropic = false;  ///< this level was found so, or one above it
};

template <class T>
struct CoarseningContext {
    const Device& device;
    const DeviceCsr<T>& a;
    const Nodes<T>& nodes;
    bool is_symmetric;
    std::optional<float> strength_threshold;  ///< if the user named one
    const Coarsening<T>* above;               ///< the step that made this level; null on the finest
    Index enough;                             ///< it need not go below this many rows
    bool may_fold;                            ///< the level's smoother is l1-Jacobi
};

template <class T>
using MakeCoarsening = std::unique_ptr<Coarsening<T>> (*)(const CoarseningContext<T>&);

struct CoarseningKind {
    ForEachScalar<MakeCoarsening> make;
    bool is_cheap = false;  ///< to set up, as suits a single solve
    bool keeps_modes = false;
    bool works_over_ranks = false;
};

#define KRYLITE_DECLARE(name) CoarseningKind name##_coarsening();
KRYLITE_COARSENINGS(KRYLITE_DECLARE)
#undef KRYLITE_DECLARE

CoarseningKind kind_of(CoarseningType type);

}  // namespace krylite::KRYLITE_DEVICE
