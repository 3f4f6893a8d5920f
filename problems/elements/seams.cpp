// At a seam, points of one region's boundary lie on or in a cell of another, whether or not their nodes match.
#include "problems/elements/seams.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "problems/elements/simplex.hpp"

namespace krylite::problems {
namespace {

/// A gap below this share of a cell's height is taken for the rounding of coordinates.
constexpr double least_gap = 1e-4;

/// The cells of one part and one group.
struct Region {
    Index part = 0;
    Index group = -1;

    bool operator==(const Region&) const = default;
};

std::vector<Region> regions_of(const Mesh& mesh) {
    std::vector<Region> regions(mesh.cells());
    for (std::size_t cell = 0; cell < mesh.part_of_cell.size(); ++cell) regions[cell].part = mesh.part_of_cell[cell];
    // A cell takes its smallest group, since a larger one may only gather several materials.
    const auto size_of = [&](Index group) { return mesh.groups[group].members.size(); };
    for (Index group = 0; group < std::ssize(mesh.groups); ++group) {
        if (mesh.groups[group].dimensions != mesh.dimensions) continue;
        for (const Index cell : mesh.groups[group].members) {
            Index& own = regions[cell].group;
            if (own < 0 || size_of(group) < size_of(own)) own = group;
        }
    }
    return regions;
}

/// A point on the boundary.
struct Sample {
    Point at;
    Region region;
};

/// A k-d tree. Branch i has the branches 2 i + 1 and 2 i + 2, with the two halves of its samples.
class SampleTree {
public:
    explicit SampleTree(std::vector<Sample> samples) : samples_(std::move(samples)) {
        if (!samples_.empty()) build(0, samples_);
    }

    /// Calls visit(point) for at least the samples in the box that are of another region than `own`.
    template <class Visit>
    void for_foreign(const Box& box, const Region& own, const Visit& visit) const {
        if (!samples_.empty()) search(0, samples_, box, own, visit);
    }

private:
    static constexpr std::size_t leaf_size = 8;

    struct Branch {
        Box box;
        bool is_one_region;
    };

    void build(std::size_t branch, std::span<Sample> samples) {
        Branch all{{samples[0].at, samples[0].at}, true};
        for (const Sample& sample : samples) {
            all.box.include(sample.at);
            if (sample.region != samples[0].region) all.is_one_region = false;
        }
        if (branches_.size() <= branch) branches_.resize(branch + 1);
        branches_[branch] = all;
        if (samples.size() <= leaf_size) return;
        const Point extent = all.box.high - all.box.low;
        const auto axis = std::max_element(extent.begin(), extent.end()) - extent.begin();
        const Offset half = std::ssize(samples) / 2;
        std::ranges::nth_element(samples, samples.begin() + half, {}, [&](const Sample& one) { return one.at[axis]; });
        build(2 * branch + 1, samples.first(half));
        build(2 * branch + 2, samples.subspan(half));
    }

    template <class Visit>
    void search(std::size_t branch, std::span<const Sample> samples, const Box& box, const Region& own,
                const Visit& visit) const {
        if (!branches_[branch].box.meets(box)) return;
        if (branches_[branch].is_one_region && samples[0].region == own) return;
        if (samples.size() > leaf_size) {
            search(2 * branch + 1, samples.first(samples.size() / 2), box, own, visit);
            search(2 * branch + 2, samples.subspan(samples.size() / 2), box, own, visit);
            return;
        }
        for (const Sample& sample : samples) {
            if (sample.region != own && box.meets({sample.at, sample.at})) visit(sample.at);
        }
    }

    std::vector<Sample> samples_;
    std::vector<Branch> branches_;
};

Box box_round(const Mesh& mesh, Nodes corners) {
    Box box{mesh.points[corners[0]], mesh.points[corners[0]]};
    for (const Index node : corners) box.include(mesh.points[node]);
    const double margin = least_gap * length(box.high - box.low);
    return {box.low - Point{margin, margin, margin}, box.high + Point{margin, margin, margin}};
}

/// Whether the point is in the cell or on its surface, where no shape function is negative.
bool holds(const Simplex& cell, const Point& point) {
    const std::array<Point, 4> gradient = cell.gradients();
    for (int a = 0; a < cell.corners; ++a) {
        if (1 + dot(gradient[a], point - cell.point[a]) < -least_gap) return false;
    }
    return true;
}

Error seam_at(const Options& options, const Point& point) {
    return bad_input(
        "{}: separate parts of the mesh touch or overlap at {} but share no nodes there, so nothing would cross; join "
        "them in Gmsh with Coherence or BooleanFragments, or if the cut is meant, name both its sides in a condition "
        "such as {}: 0",
        keys::mesh.text(options), text_of(point), keys::equation.is(options, "elasticity") ? "traction" : "neumann");
}

}  // namespace

void check_no_seams(const Options& options, const Mesh& mesh) {
    const std::vector<Region> regions = regions_of(mesh);
    if (std::ranges::count(regions, regions[0]) == mesh.cells()) return;

    const NodeLists cells_at = cells_at_nodes(mesh);
    const Patch faces = unnamed_faces(options, mesh, cells_at);
    // One part can meet itself only at its surface, but one of several may lie deep inside another.
    std::vector<bool> is_suspect(mesh.cells(), !mesh.part_of_cell.empty());
    std::vector<Sample> samples;
    for (Offset i = 0; i < faces.size(); ++i) {
        const Index cell = cells_holding(mesh, cells_at, faces[i]).front();
        is_suspect[cell] = true;
        Simplex(mesh, faces[i]).integrate([&](double, const Shares&, const Point& at) {
            samples.push_back({at, regions[cell]});
        });
    }
    const SampleTree tree(std::move(samples));
    parallel_ranges(mesh.cells(), [&](Index begin, Index end) {
        for (Index cell = begin; cell < end; ++cell) {
            if (!is_suspect[cell]) continue;
            tree.for_foreign(box_round(mesh, mesh.cell(cell)), regions[cell], [&](const Point& point) {
                if (holds(Simplex(mesh, mesh.cell(cell)), point)) throw seam_at(options, point);
            });
        }
    });
}

}  // namespace krylite::problems
