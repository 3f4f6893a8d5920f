// The step from one level to the next: aggregates and patterns, which are kept, and values, which can be renewed.
#pragma once

#include <memory>

#include "sparse/algebra/galerkin_product.hpp"
#include "sparse/distributed/halo.hpp"
#include "sparse/formats/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

/// What a level's unknowns stand for.
template <class T>
struct Nodes {
    int size = 1;          ///< unknowns of each
    Block<Wide<T>> modes;  ///< what the next level must keep. With none, that is a constant for each unknown of a node
};

/// A level's smoother: its diagonal D, and the spectral radius of D A.
template <class T>
struct Relaxation {
    Array<T> inverse_l1;
    double radius = 1;
};

/// The weight of the step that smooths a transfer, times that radius.
constexpr double transfer_damping = 1.5;

template <class T>
class Coarsening {
public:
    Coarsening() = default;
    Coarsening(const Coarsening&) = delete;
    Coarsening& operator=(const Coarsening&) = delete;
    virtual ~Coarsening() = default;

    /// Brings the transfers up to date with `a`, and returns R A P.
    virtual DeviceCsr<T> coarsen(const Device& device, const DeviceCsr<T>& a, const Relaxation<T>& relaxation) = 0;

    /// The next level's off-diagonal block. Aggregates stay within their rank.
    virtual OffDiagonalBlock<T> coarsen_off_diagonal(const Device& /*device*/,
                                                     const OffDiagonalBlock<T>& /*off_diagonal*/) {
        return {};
    }

    /// Makes the transfers sum over each group, and spread over it.
    void transfer_by(const Groups& groups);

    Index rows = 0;  ///< of the next level
    Nodes<T> nodes;  ///< likewise
    std::unique_ptr<Operator<T>> restriction, prolongation;
    /// The transfers are the tentative ones, and the cycle stands in for their smoothing with one more sweep.
    bool is_folded = false;
};

/// Aggregates of about eight nodes, which stop growing once there are no more than `enough` rows. It keeps no modes.
template <class T>
std::unique_ptr<Coarsening<T>> plain_coarsening(const Device& device, const DeviceCsr<T>& a, const Nodes<T>& nodes,
                                                bool is_symmetric, Index enough);
template <class T>
std::unique_ptr<Coarsening<T>> smoothed_coarsening(const Device& device, const DeviceCsr<T>& a, const Nodes<T>& nodes,
                                                   bool is_symmetric);

}  // namespace krylite::KRYLITE_DEVICE
