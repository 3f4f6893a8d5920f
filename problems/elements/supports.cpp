#include "problems/elements/supports.hpp"

#include <map>
#include <optional>

#include "core/disjoint_sets.hpp"
#include "core/error.hpp"
#include "problems/elements/hold.hpp"

namespace krylite::problems {
namespace {

/// The lowest node of each node's connected part.
std::vector<Index> bodies_of(const Mesh& mesh) {
    DisjointSets connected(mesh.nodes());
    for (Index cell = 0; cell < mesh.cells(); ++cell) {
        for (const Index node : mesh.cell(cell).subspan(1)) connected.join(mesh.cell(cell)[0], node);
    }
    std::vector<Index> bodies(mesh.points.size());
    for (Index node = 0; node < mesh.nodes(); ++node) bodies[node] = connected.lowest_with(node);
    return bodies;
}

}  // namespace

Supports::Supports(const Mesh& mesh, int components, const std::vector<PlacedCondition>& conditions)
    : components(components), is_fixed(mesh.points.size() * components), value(is_fixed.size()) {
    for (const PlacedCondition& condition : conditions) {
        if (condition.kind != Condition::Kind::value) continue;
        const bool fixes_all = condition.component < 0;
        for (const Patch& patch : condition.patches) {
            for (const Index node : patch.nodes) {
                for (int part = 0; part < (fixes_all ? components : 1); ++part) {
                    const Index unknown = node * components + (fixes_all ? part : condition.component);
                    is_fixed[unknown] = true;
                    value[unknown] = condition.formula(mesh.points[node], part);
                }
            }
        }
    }
}

std::vector<bool> Supports::fixed_nodes() const {
    std::vector<bool> whole(is_fixed.size() / components, true);
    for (std::size_t unknown = 0; unknown < is_fixed.size(); ++unknown) {
        if (!is_fixed[unknown]) whole[unknown / components] = false;
    }
    return whole;
}

void Supports::check_bodies_are_held(const Mesh& mesh) const {
    const std::vector<Index> bodies = bodies_of(mesh);
    std::map<Index, Hold> holds;
    for (Index node = 0; node < mesh.nodes(); ++node) {
        Hold& hold = holds[bodies[node]];
        const Point offset = mesh.points[node] - mesh.points[bodies[node]];
        hold.include(offset);
        for (int axis = 0; axis < components; ++axis) {
            if (is_fixed[node * components + axis]) hold.fix(offset, axis);
        }
    }
    for (const auto& [body, hold] : holds) {
        const std::optional<std::string> freedom = hold.freedom(mesh.dimensions);
        if (!freedom) continue;
        const auto has_cell = [&, lowest = body](Index cell) { return bodies[mesh.cell(cell)[0]] == lowest; };
        throw bad_input("{} {}; hold it with {}", body_text(mesh, mesh.points[body], has_cell), *freedom,
                        keys::displacement.key);
    }
}

}  // namespace krylite::problems
