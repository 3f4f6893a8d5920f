// Without strain, each part moves as a rigid body. Most parts are held by their supports, or by parts that are.
// On the others, supports and shared nodes are linear constraints C, and a mechanism is a null vector of C.
#include "problems/elements/hinges.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "problems/elements/hold.hpp"

namespace krylite::problems {
namespace {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Offset>;

/// A unit vector that C, whose columns are at most about 1 long, shrinks to next to nothing.
std::optional<Eigen::VectorXd> null_vector(const Sparse& constraints) {
    // Inverse iteration on C^T C. The shift is just above its rounding, and so keeps it definite.
    constexpr double shift = 1e-13;
    constexpr double least_length = 1e-7;
    Eigen::SimplicialLDLT<Sparse> factors;
    factors.setShift(shift);
    factors.compute(Sparse(constraints.transpose() * constraints));
    Eigen::VectorXd vector(constraints.cols());
    for (Offset i = 0; i < vector.size(); ++i) vector[i] = std::sin(1.0 + i);  // with no symmetry that a mesh may have
    for (int step = 0; step < 4; ++step) vector = Eigen::VectorXd(factors.solve(vector)).normalized();
    if ((constraints * vector).norm() > least_length) return std::nullopt;
    return vector;
}

struct Part {
    Point origin{};
    Hold hold{};
    bool is_held = false;
    std::vector<Index> anchors{};  ///< those of the linkage that it is at
};

/// A node that is fixed along some axis, or that parts share.
struct Anchor {
    Point at;
    std::array<bool, 3> is_fixed{};
    std::vector<Index> parts{};
};

class Linkage {
public:
    Linkage(const Mesh& mesh, const NodeLists& cells_at, const Supports& supports)
        : dimensions_(mesh.dimensions), parts_(std::ranges::max(mesh.part_of_cell) + 1) {
        for (Index cell = 0; cell < mesh.cells(); ++cell)
            parts_[mesh.part_of_cell[cell]].origin = mesh.points[mesh.cell(cell)[0]];
        std::vector<Index> meeting;
        for (Index node = 0; node < mesh.nodes(); ++node) {
            meeting.clear();
            for (const Index cell : cells_at[node]) {
                const Index number = mesh.part_of_cell[cell];
                if (std::ranges::count(meeting, number) > 0) continue;
                meeting.push_back(number);
                parts_[number].hold.include(mesh.points[node] - parts_[number].origin);
            }
            const auto is_fixed = [&](int axis) {
                return axis < dimensions_ && supports.is_fixed[node * dimensions_ + axis];
            };
            if (meeting.size() == 1 && !is_fixed(0) && !is_fixed(1) && !is_fixed(2)) continue;
            for (const Index number : meeting) parts_[number].anchors.push_back(static_cast<Index>(anchors_.size()));
            anchors_.push_back({mesh.points[node], {}, meeting});
            for (int axis = 0; axis < dimensions_; ++axis) {
                if (is_fixed(axis)) fix(anchors_.back(), axis);
            }
        }
        spread_holds();
    }

    /// A part that some mechanism moves.
    [[nodiscard]] std::optional<Index> loose_part() const {
        std::vector<Index> doubtful;
        for (Index number = 0; number < std::ssize(parts_); ++number) {
            if (!parts_[number].is_held) doubtful.push_back(number);
        }
        if (doubtful.empty()) return std::nullopt;
        const std::optional<Eigen::VectorXd> mechanism = null_vector(constraints_on(doubtful));
        if (!mechanism) return std::nullopt;
        Eigen::Index largest = 0;
        mechanism->cwiseAbs().maxCoeff(&largest);
        return doubtful[largest / motions().size()];
    }

    /// Where the part meets another.
    [[nodiscard]] Point joint_of(Index number) const {
        for (const Index anchor : parts_[number].anchors) {
            if (anchors_[anchor].parts.size() > 1) return anchors_[anchor].at;
        }
        return parts_[number].origin;
    }

private:
    /// Those of the six rigid motions that these dimensions have.
    [[nodiscard]] std::span<const int> motions() const {
        static constexpr std::array<int, 6> plane_first{0, 1, 5, 2, 3, 4};
        return std::span(plane_first).first(dimensions_ == 2 ? 3 : 6);
    }

    void fix(Anchor& anchor, int axis) {
        if (anchor.is_fixed[axis]) return;
        anchor.is_fixed[axis] = true;
        for (const Index number : anchor.parts) parts_[number].hold.fix(anchor.at - parts_[number].origin, axis);
    }

    /// A part that is held fixes its nodes, which may hold its neighbours. This takes linear time.
    void spread_holds() {
        std::vector<Index> waiting(parts_.size());
        std::iota(waiting.begin(), waiting.end(), 0);
        while (!waiting.empty()) {
            Part& part = parts_[waiting.back()];
            waiting.pop_back();
            if (part.is_held || part.hold.freedom(dimensions_)) continue;
            part.is_held = true;
            for (const Index index : part.anchors) {
                Anchor& anchor = anchors_[index];
                if (std::ranges::count(anchor.is_fixed, true) == dimensions_) continue;
                for (int axis = 0; axis < dimensions_; ++axis) fix(anchor, axis);
                waiting.insert(waiting.end(), anchor.parts.begin(), anchor.parts.end());
            }
        }
    }

    /// With the motions of each doubtful part for columns, scaled so that neither units nor fine meshes matter.
    [[nodiscard]] Sparse constraints_on(const std::vector<Index>& doubtful) const {
        const Offset each = std::ssize(motions());
        std::vector<Eigen::Triplet<double, Offset>> entries;
        Offset rows = 0;
        const auto add_to_row = [&](Index number, const Point& at, int axis, double sign) {
            const Part& part = parts_[number];
            const std::array<double, 6> moved = rigid_motions_at(1 / part.hold.reach() * (at - part.origin), axis);
            const Offset first = (std::ranges::lower_bound(doubtful, number) - doubtful.begin()) * each;
            const double scale = sign / std::sqrt(part.anchors.size());
            for (Offset i = 0; i < each; ++i) entries.emplace_back(rows, first + i, scale * moved[motions()[i]]);
        };
        for (const Anchor& anchor : anchors_) {
            for (int axis = 0; axis < dimensions_; ++axis) {
                // Along a fixed axis no part moves. Along another none is held, and all move as the first.
                for (const Index number : Nodes(anchor.parts).subspan(anchor.is_fixed[axis] ? 0 : 1)) {
                    if (parts_[number].is_held) continue;
                    add_to_row(number, anchor.at, axis, 1);
                    if (!anchor.is_fixed[axis]) add_to_row(anchor.parts[0], anchor.at, axis, -1);
                    ++rows;
                }
            }
        }
        Sparse constraints(rows, std::ssize(doubtful) * each);
        constraints.setFromTriplets(entries.begin(), entries.end());
        return constraints;
    }

    int dimensions_;
    std::vector<Part> parts_;
    std::vector<Anchor> anchors_;
};

}  // namespace

void check_no_hinges(const Mesh& mesh, const NodeLists& cells_at, const Supports& supports) {
    if (mesh.part_of_cell.empty()) return;
    const Linkage linkage(mesh, cells_at, supports);
    const std::optional<Index> loose = linkage.loose_part();
    if (!loose) return;
    const auto has_cell = [&](Index cell) { return mesh.part_of_cell[cell] == loose; };
    throw bad_input("{} can turn, since only {} join it to the rest; join it along {}, or hold it with {}",
                    body_text(mesh, linkage.joint_of(*loose), has_cell),
                    mesh.dimensions == 2 ? "single nodes" : "nodes or edges",
                    mesh.dimensions == 2 ? "an edge" : "a face", keys::displacement.key);
}

}  // namespace krylite::problems
