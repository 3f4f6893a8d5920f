#include "problems/elements/domain.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::problems {
namespace {

std::string group_list(const Mesh& mesh, bool of_cells) {
    constexpr std::size_t most_shown = 50;
    std::set<std::string> labels;
    for (const Group& group : mesh.groups) {
        if ((group.dimensions == mesh.dimensions) == of_cells) labels.insert(in_quotes(group.label()));
    }
    std::vector<std::string_view> shown(labels.begin(), labels.end());
    if (shown.size() > most_shown) {
        shown.resize(most_shown);
        shown.emplace_back("another that `krylite inspect` lists");
    }
    if (!of_cells) shown.emplace_back("\"rest\"");
    return shown.empty() ? "it has none" : fmt::format("name {}", one_of(shown));
}

/// A name may span dimensions. Numbers are apart in each, so a number means that of the highest.
std::vector<const Group*> find_groups(const Mesh& mesh, std::string_view name, bool of_cells) {
    std::vector<const Group*> named;
    const Group* numbered = nullptr;
    for (const Group& group : mesh.groups) {
        if ((group.dimensions == mesh.dimensions) != of_cells) continue;
        if (group.name == name) named.push_back(&group);
        if (std::to_string(group.number) == name && (numbered == nullptr || group.dimensions > numbered->dimensions))
            numbered = &group;
    }
    if (named.empty() && numbered != nullptr) named.push_back(numbered);
    return named;
}

std::vector<const Group*> groups_for(const Mesh& mesh, std::string_view key, std::string_view name, bool of_cells) {
    std::vector<const Group*> groups = find_groups(mesh, name, of_cells);
    if (groups.empty()) {
        throw bad_input("{}: the mesh has no {} {}; {}", key, of_cells ? "group of cells" : "boundary group",
                        in_quotes(name), group_list(mesh, of_cells));
    }
    if (std::ranges::any_of(groups, [](const Group* group) { return group->detached > 0; })) {
        throw bad_input("{}: the group {} has elements that are no part of any cell; embed it in the body", key,
                        in_quotes(name));
    }
    std::erase_if(groups, [](const Group* group) { return group->members.empty(); });
    if (groups.empty())
        throw bad_input("{}: the group {} has no elements; in MSH 2.2, Mesh.SaveAll empties the groups", key,
                        in_quotes(name));
    return groups;
}

std::vector<Patch> patches_of(const Mesh& mesh, const std::vector<const Group*>& groups) {
    std::vector<Patch> patches;
    for (int d = 0; d < mesh.dimensions; ++d) {
        std::set<Index> members;
        for (const Group* group : groups) {
            if (group->dimensions == d) members.insert(group->members.begin(), group->members.end());
        }
        if (!members.empty()) patches.push_back({d + 1});
        for (const Index member : members) {
            for (const Index node : mesh.element(d, member)) patches.back().nodes.push_back(node);
        }
    }
    return patches;
}

/// A name and a number may mean the same group, which the keys alone do not show.
void check_shared_groups(const std::vector<PlacedCondition>& placed,
                         const std::vector<std::vector<const Group*>>& groups, bool is_elastic) {
    std::map<const Group*, std::vector<const Condition*>> conditions_on;
    for (std::size_t i = 0; i < placed.size(); ++i) {
        for (const Group* group : groups[i]) {
            for (const Condition* earlier : conditions_on[group]) {
                if (are_compatible(*earlier, placed[i], is_elastic)) continue;
                throw bad_input("{} and {} contradict each other, since {} is the group number {}; give one of them",
                                earlier->formula.key(), placed[i].formula.key(), in_quotes(group->name), group->number);
            }
            conditions_on[group].push_back(&placed[i]);
        }
    }
}

/// Those on the rest of the boundary are left without patches.
std::vector<PlacedCondition> place_on_groups(const Options& options, const Mesh& mesh) {
    const bool is_default = std::ranges::none_of(
        options.values(), [](const auto& entry) { return entry.first.starts_with("problem.boundary."); });
    const bool has_own_rest = !is_default && !find_groups(mesh, rest_of_boundary, false).empty();
    std::vector<PlacedCondition> placed;
    std::vector<std::vector<const Group*>> groups;
    for (const Condition& condition : boundary_conditions(options, mesh.dimensions)) {
        groups.emplace_back();
        if (condition.group != rest_of_boundary || has_own_rest)
            groups.back() = groups_for(mesh, condition.formula.key(), condition.group, false);
        placed.push_back({condition, patches_of(mesh, groups.back())});
    }
    check_shared_groups(placed, groups, keys::equation.is(options, "elasticity"));
    return placed;
}

}  // namespace

void check_flat(const Mesh& mesh, std::string_view name) {
    if (mesh.dimensions == 3) return;
    const auto [low, high] = mesh.bounds();
    for (int axis = mesh.dimensions; axis < 3; ++axis) {
        if (high[axis] - low[axis] <= 1e-9 * length(high - low)) continue;
        throw bad_input(
            "{}: the mesh has only {}, but {} varies over it, and it must lie {}; turn it, or if it is the outside of "
            "a "
            "body, mesh the body and put it in a physical group, so that Gmsh saves its cells",
            name, mesh.dimensions == 2 ? "triangles" : "lines", axis_names[axis],
            mesh.dimensions == 2 ? "in a plane of constant z" : "along x");
    }
}

Patch unnamed_faces(const Options& options, const Mesh& mesh, const NodeLists& cells_at) {
    std::set<ElementKey> named;
    for (const PlacedCondition& condition : place_on_groups(options, mesh)) {
        for (const Patch& patch : condition.patches) {
            for (Offset i = 0; i < patch.size(); ++i) named.insert(key_of(patch[i]));
        }
    }
    const Patch all{mesh.dimensions, boundary_faces(mesh, cells_at)};
    Patch rest{mesh.dimensions};
    for (Offset i = 0; i < all.size(); ++i) {
        if (!named.contains(key_of(all[i]))) rest.nodes.insert(rest.nodes.end(), all[i].begin(), all[i].end());
    }
    return rest;
}

std::vector<PlacedCondition> place_conditions(const Options& options, const Mesh& mesh, const NodeLists& cells_at) {
    std::vector<PlacedCondition> placed = place_on_groups(options, mesh);
    if (placed.empty() || !placed.front().patches.empty()) return placed;
    const Patch rest = unnamed_faces(options, mesh, cells_at);
    for (PlacedCondition& condition : placed) {
        if (condition.patches.empty()) condition.patches = {rest};
    }
    return placed;
}

std::string body_text(const Mesh& mesh, const Point& at, const std::function<bool(Index)>& has_cell) {
    std::string place = fmt::format("the body at {}", text_of(at));
    for (const Group& group : mesh.groups) {
        if (group.dimensions == mesh.dimensions && std::ranges::any_of(group.members, has_cell))
            return fmt::format("{}, in the group {},", place, in_quotes(group.label()));
    }
    return place;
}

Coefficient::Coefficient(const Options& options, const Mesh& mesh, const Option& general, const Option& by_material,
                         const std::vector<int>& sizes)
    : formulas_{formula_of(options, general.key, sizes)} {
    for (const auto& [name, key] : named_keys(options, by_material)) {
        if (!choice_) choice_ = std::make_shared<std::vector<int>>(mesh.cells());
        const auto own = static_cast<int>(formulas_.size());
        formulas_.push_back(formula_of(options, key, sizes));
        for (const Group* group : groups_for(mesh, key, name, true)) {
            for (const Index cell : group->members) {
                int& choice = (*choice_)[cell];
                if (choice != 0 && choice != own)
                    throw bad_input("{} and {} are given for the same cells", formulas_[choice].key(), key);
                choice = own;
            }
        }
    }
}

bool Coefficient::is_zero() const { return std::ranges::all_of(formulas_, &Formula::is_zero); }

}  // namespace krylite::problems
