// A mesh as the keys see it: groups by name, and coefficients by group.
#pragma once

#include <functional>
#include <memory>

#include "problems/equation.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::problems {

/// Elements of one dimension.
struct Patch {
    int corners = 1;
    std::vector<Index> nodes{};

    [[nodiscard]] Offset size() const { return std::ssize(nodes) / corners; }
    [[nodiscard]] Nodes operator[](Offset i) const { return Nodes(nodes).subspan(i * corners, corners); }
};

/// A boundary condition, with the elements that it is on. Those of the highest dimension come last.
struct PlacedCondition : Condition {
    std::vector<Patch> patches;
};

/// Throws unless the mesh lies along the first axes, as many as it has dimensions.
void check_flat(const Mesh& mesh, std::string_view name);

std::vector<PlacedCondition> place_conditions(const Options& options, const Mesh& mesh, const NodeLists& cells_at);

/// The faces of the boundary that no condition names by a group.
Patch unnamed_faces(const Options& options, const Mesh& mesh, const NodeLists& cells_at);

/// The subject of a sentence about some cells: a place among them, and a group that has one of them.
std::string body_text(const Mesh& mesh, const Point& at, const std::function<bool(Index)>& has_cell);

/// A formula for each cell: that of its material, or else the general one. Each thread needs its own copy.
class Coefficient {
public:
    Coefficient(const Options& options, const Mesh& mesh, const Option& general, const Option& by_material,
                const std::vector<int>& sizes = {1});

    const Formula& operator[](Index cell) const { return formulas_[choice_ ? (*choice_)[cell] : 0]; }
    [[nodiscard]] bool is_zero() const;

private:
    std::vector<Formula> formulas_;
    std::shared_ptr<std::vector<int>> choice_;
};

}  // namespace krylite::problems
