// The levels of multigrid, and the cycle over them.
#pragma once

#include <string>
#include <vector>

#include "precond/multigrid/coarsening.hpp"
#include "precond/multigrid/k_cycle.hpp"

namespace krylite::KRYLITE_DEVICE {

struct HierarchyPlan {
    bool is_symmetric;
    bool is_smoothed;
    bool may_vary;  ///< so that coarse levels may take Krylov steps
    int sweeps;     ///< before the coarse correction, and as many after
};

template <class T>
struct Level {
    Index rows = 0;
    Offset global_rows = 0, nonzeros = 0;  ///< on all ranks
    int node_size = 1;
    std::shared_ptr<StoredMatrix<T>> stored;
    std::shared_ptr<Operator<T>> a;  ///< that, with its off-diagonal block
    Relaxation<T> relaxation;
    std::vector<double> weights;  ///< of its sweeps
    std::unique_ptr<Coarsening<T>> below;
    std::unique_ptr<Operator<T>> inverse;  ///< on a last level that is small enough

    bool takes_krylov_steps = false;
    Block<T> b, x, spare, first_x, first_product;
    Array<TwoSteps<T>> steps;
};

template <class T>
class Hierarchy {
public:
    Hierarchy(const Device& device, DeviceCsr<T> a, OffDiagonalBlock<T> off_diagonal, Nodes<T> nodes,
              HierarchyPlan given);

    /// Keeps the aggregates and the patterns. Only for a single process.
    void update_values(const Device& device, DeviceCsr<T> a);
    void reserve(const Device& device, int columns);

    /// The right-hand side and the result of `cycle` on the finest level.
    [[nodiscard]] Vectors<T> b() const { return levels.front().b.view; }
    [[nodiscard]] Vectors<T> x() const { return levels.front().x.view; }
    [[nodiscard]] std::string description() const;

    /// x = M b on one level.
    void cycle(const Device& device, std::size_t depth, Vectors<T> x);
    /// Leaves the level's x close to the solution, and may overwrite its b.
    void solve(const Device& device, std::size_t depth);

    HierarchyPlan plan;
    std::vector<Level<T>> levels;

private:
    void take_values(const Device& device, std::size_t depth, const DeviceCsr<T>& a,
                     const OffDiagonalBlock<T>& off_diagonal, Array<T>& sizes);
};

}  // namespace krylite::KRYLITE_DEVICE
