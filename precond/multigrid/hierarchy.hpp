// The levels of multigrid, and the cycle over them.
#pragma once

#include <string>
#include <vector>

#include "precond/multigrid/coarsening.hpp"
#include "precond/multigrid/k_cycle.hpp"
#include "precond/multigrid/smoother.hpp"

namespace krylite::KRYLITE_DEVICE {

enum class Cycle { v, w, k };

constexpr std::string_view coarse_scope = "coarse";

struct SmootherPart {
    std::string_view scope;
    PreconditionerType type;
};

struct HierarchySettings {
    CoarseningKind coarsening;
    std::optional<float> strength_threshold;
    SmootherPart finest_smoother, lower_smoother;
    Cycle cycle;
    bool may_turn_to_k_cycle;  ///< if a V-cycle proves weak on the coarse levels
    int sweeps;                ///< before the coarse correction, and as many after
    Index coarse_size;
    int max_levels;
    bool is_symmetric;

    [[nodiscard]] SmootherPart smoother_at(std::size_t depth) const {
        return depth == 0 ? finest_smoother : lower_smoother;
    }
};

/// The last level has a coarse solver, or else only a smoother. The others have a smoother and a level below.
template <class T>
struct Level {
    Index rows = 0;
    Offset global_rows = 0, global_nonzeros = 0;
    std::shared_ptr<StoredMatrix<T>> stored;
    std::shared_ptr<Operator<T>> a;  ///< that, with its off-diagonal block
    Array<T> inverse_l1;
    double l1_radius = 1;
    Smoother<T> smoother;
    std::unique_ptr<Coarsening<T>> below;
    std::unique_ptr<Preconditioner<T>> coarse_solver;
    int node_size = 1;
    bool is_solved = false;  ///< by the coarse solver

    bool is_visited_twice = false;
    Block<T> b, x, spare, first_x, first_product;
    Array<TwoSteps<T>> steps;  ///< of a K-cycle
};

template <class T>
class Hierarchy {
public:
    /// Each level's matrix is freed once the next is made, so `finest` should be moved in.
    Hierarchy(const Surroundings& around, SystemMatrix<T> finest, Nodes<T> nodes, const HierarchySettings& given,
              UserData<Wide<T>> data = {});

    /// Keeps the aggregates and the patterns. Only for a single process.
    void update_values(const Surroundings& around, SystemMatrix<T> finest);
    void reserve(const Device& device, int columns);

    /// The right-hand side and the result of `solve` on the finest level.
    [[nodiscard]] Vectors<T> b() const { return levels.front().b.view; }
    [[nodiscard]] Vectors<T> x() const { return levels.front().x.view; }
    [[nodiscard]] std::string description() const;

    /// Leaves the level's x close to the solution, and may overwrite its b.
    void solve(const Device& device, std::size_t depth);
    /// x = M b on one level.
    void cycle(const Device& device, std::size_t depth, Vectors<T> x);

    HierarchySettings settings;
    std::vector<Level<T>> levels;

private:
    void choose_step_down(const Surroundings& around, const SystemMatrix<T>& matrix, const Nodes<T>& nodes);
    void take_values(const Surroundings& around, std::size_t depth, SystemMatrix<T>& matrix, Array<T>& diagonal_above);
    void set_up_coarse_solver(const Surroundings& around, std::size_t depth, const SystemMatrix<T>& matrix);
    bool solves_second_level_well(const Device& device);
    void choose_levels_to_visit_twice();

    UserData<Wide<T>> data_;  ///< for the parts on the finest level
};

}  // namespace krylite::KRYLITE_DEVICE
