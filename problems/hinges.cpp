// Without strain, each part moves as a rigid body. Supports and shared nodes are linear constraints C on those few
// motions, and a mechanism is a motion that meets them all: a zero pivot of C^T C.
#include "problems/hinges.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <optional>

#include "core/error.hpp"

namespace krylite::problems {
namespace {

using io::Mesh;
using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Offset>;

/// A pivot below this share of a part's constraints is rounding, or a lever a million times shorter than the part.
constexpr double least_pivot = 1e-12;

struct Part {
    Point origin{};
    double reach = 0;  ///< from the origin; rotations are scaled by it, so that units do not matter
    double constraints = 0;
    std::optional<Index> joint{};  ///< a node that it shares
};

class Linkage {
public:
    Linkage(const Mesh& mesh, const io::NodeLists& cells_at, const Supports& supports)
        : mesh_(mesh),
          motions_(mesh.dimensions == 2 ? std::vector{0, 1, 5} : std::vector{0, 1, 2, 3, 4, 5}),
          parts_(std::ranges::max(mesh.part_of_cell) + 1) {
        for (Index cell = 0; cell < mesh.cells(); ++cell) {
            Part& part = parts_[mesh.part_of_cell[cell]];
            if (part.reach == 0) part.origin = mesh.points[mesh.cell(cell)[0]];
            part.reach = std::max(part.reach, length(mesh.points[mesh.cell(cell)[1]] - part.origin));
        }
        std::vector<Index> meeting;
        for (Index node = 0; node < mesh.nodes(); ++node) {
            meeting.clear();
            for (const Index cell : cells_at[node]) {
                const Index part = mesh.part_of_cell[cell];
                if (std::ranges::count(meeting, part) == 0) meeting.push_back(part);
            }
            constrain(node, meeting, supports);
        }
    }

    /// A part that some mechanism moves.
    [[nodiscard]] std::optional<Index> loose_part() const {
        if (std::ranges::none_of(parts_, [](const Part& part) { return part.joint.has_value(); })) return std::nullopt;
        Sparse constraints(rows_, std::ssize(parts_) * std::ssize(motions_));
        constraints.setFromTriplets(entries_.begin(), entries_.end());
        const Eigen::SimplicialLDLT<Sparse> factors(Sparse(constraints.transpose() * constraints));
        const Eigen::VectorXd pivots = factors.vectorD();
        // Only the first small pivot has a meaning, since those after it were divided by it.
        for (Offset k = 0; k < pivots.size(); ++k) {
            const auto part = static_cast<Index>(factors.permutationPinv().indices()[k] / std::ssize(motions_));
            if (pivots[k] <= least_pivot * parts_[part].constraints) return part;
        }
        return std::nullopt;
    }

    [[nodiscard]] const Part& part(Index number) const { return parts_[number]; }

private:
    /// The parts `meeting` at a node move alike there, and not at all along a fixed axis.
    void constrain(Index node, const std::vector<Index>& meeting, const Supports& supports) {
        for (int axis = 0; axis < mesh_.dimensions; ++axis) {
            if (supports.is_fixed[node * mesh_.dimensions + axis]) {
                add_to_row(meeting[0], node, axis, 1);
                ++rows_;
            }
            for (const Index other : io::Nodes(meeting).subspan(1)) {
                add_to_row(meeting[0], node, axis, 1);
                add_to_row(other, node, axis, -1);
                ++rows_;
            }
        }
        if (meeting.size() == 1) return;
        for (const Index number : meeting) parts_[number].joint = node;
    }

    void add_to_row(Index number, Index node, int axis, double sign) {
        Part& part = parts_[number];
        const std::array<double, 6> moved = rigid_motions_at(1 / part.reach * (mesh_.points[node] - part.origin), axis);
        for (Offset i = 0; i < std::ssize(motions_); ++i) {
            if (moved[motions_[i]] != 0)
                entries_.emplace_back(rows_, number * std::ssize(motions_) + i, sign * moved[motions_[i]]);
        }
        ++part.constraints;
    }

    const Mesh& mesh_;
    std::vector<int> motions_;  ///< those of the six that these dimensions have
    std::vector<Part> parts_;
    std::vector<Eigen::Triplet<double, Offset>> entries_;
    Offset rows_ = 0;
};

}  // namespace

void check_no_hinges(const Mesh& mesh, const io::NodeLists& cells_at, const Supports& supports) {
    if (mesh.part_of_cell.empty()) return;
    const Linkage linkage(mesh, cells_at, supports);
    const std::optional<Index> loose = linkage.loose_part();
    if (!loose) return;
    const Part& part = linkage.part(*loose);
    const Point at = part.joint ? mesh.points[*part.joint] : part.origin;
    throw bad_input("{} can turn, since only {} join it to the rest; join it along {}, or hold it with {}",
                    body_text(mesh, at, [&](Index cell) { return mesh.part_of_cell[cell] == *loose; }),
                    mesh.dimensions == 2 ? "single nodes" : "nodes or edges",
                    mesh.dimensions == 2 ? "an edge" : "a face", keys::displacement.key);
}

}  // namespace krylite::problems
