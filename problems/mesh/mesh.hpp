// A mesh of lines, triangles or tetrahedra.
#pragma once

#include <span>
#include <vector>

#include "krylite/csr.hpp"
#include "problems/point.hpp"

namespace krylite::problems {

using Nodes = std::span<const Index>;

/// What Gmsh calls a physical group.
struct Group {
    int dimensions = 0;
    std::int64_t number = 0;
    std::string name{};
    std::vector<Index> members{};  ///< among the elements of its dimension, ascending
    Index detached = 0;            ///< members that were left out, because they are no part of a cell

    /// What a key calls it. A key cannot hold a dot.
    [[nodiscard]] std::string label() const {
        return name.empty() || name.find('.') != std::string::npos ? std::to_string(number) : name;
    }
};

/// The cells are the elements of the highest dimension. Every node and every other element is part of a cell.
struct Mesh {
    int dimensions = 0;
    std::vector<Point> points{};
    std::array<std::vector<Index>, 4> elements{};  ///< for each dimension d, d + 1 nodes of each element
    std::vector<Group> groups{};
    std::vector<std::string> notes{};   ///< what the reader left out
    std::vector<Index> part_of_cell{};  ///< as `parts_of` gives them
    bool is_periodic = false;           ///< whether the file ties some nodes to others

    [[nodiscard]] Index nodes() const { return static_cast<Index>(points.size()); }
    [[nodiscard]] Index count(int d) const { return static_cast<Index>(elements[d].size() / (d + 1)); }
    [[nodiscard]] Index cells() const { return count(dimensions); }
    [[nodiscard]] Nodes element(int d, Offset i) const { return Nodes(elements[d]).subspan(i * (d + 1), d + 1); }
    [[nodiscard]] Nodes cell(Offset i) const { return element(dimensions, i); }

    /// The length, area or volume; 1 for a point.
    [[nodiscard]] double measure(Nodes corners) const;
    [[nodiscard]] double longest_edge(Nodes corners) const;

    [[nodiscard]] double measure() const;
    [[nodiscard]] double measure(const Group& group) const;
    [[nodiscard]] double longest_edge() const;
    /// The lowest and the highest corner of the box round it.
    [[nodiscard]] std::array<Point, 2> bounds() const;
};

/// A list of numbers for each node.
struct NodeLists {
    std::vector<Offset> start;
    std::vector<Index> item;

    std::span<const Index> operator[](Index node) const {
        return {item.data() + start[node], item.data() + start[node + 1]};
    }
};

NodeLists cells_at_nodes(const Mesh& mesh);

/// The nodes that share a cell with each node, itself included, ascending. The `isolated` have only themselves.
NodeLists neighbours_of(const Mesh& mesh, const NodeLists& cells_at, const std::vector<bool>& isolated = {});

/// At most two of the cells that have all these corners.
std::vector<Index> cells_holding(const Mesh& mesh, const NodeLists& cells_at, Nodes corners);

/// The faces that belong to one cell alone, with their nodes one after another.
std::vector<Index> boundary_faces(const Mesh& mesh, const NodeLists& cells_at);

/// For each cell, the number from 0 of its part: the cells that shared faces join. Empty if the mesh is one part.
std::vector<Index> parts_of(const Mesh& mesh, const NodeLists& cells_at);

/// The same for every order of the corners.
using ElementKey = std::array<Index, 4>;
ElementKey key_of(Nodes corners);

}  // namespace krylite::problems
