#include "problems/mesh/meshing.hpp"

#include <algorithm>
#include <numeric>

#include "core/host_arrays.hpp"
#include "core/parallel.hpp"
#include "problems/box.hpp"
#include "problems/keys.hpp"

namespace krylite::problems {
namespace {

void check_size(double cells) {
    constexpr double bytes_per_cell = 64;
    check_index_limit(cells, "cells");
    require_memory(cells * bytes_per_cell, "the mesh");
}

/// Cuts the brick at `corner` into one simplex for each order in which a path can take the axes.
void add_simplices(std::vector<Index>& nodes, Index corner, std::vector<Index>& strides) {
    do {
        nodes.push_back(corner);
        for (const Index stride : strides) nodes.push_back(nodes.back() + stride);
    } while (std::ranges::next_permutation(strides).found);
}

/// Each corner of each child, as the two corners of the parent between which it lies.
constexpr std::array<std::string_view, 4> children{
    "00", "0001 0111", "000102 011112 021222 011202",
    "00010203 01111213 02122223 03132333 01020313 01021213 02031323 02121323"};

/// The inner children share the edge from 02 to 13. Of the three choices, the shortest keeps them well shaped.
void shorten_diagonal(const Mesh& mesh, std::array<Index, 4>& corner) {
    const auto diagonal = [&](int partner, int b, int c) {
        const auto at = [&](int i) { return mesh.points[corner[i]]; };
        return length(at(0) + at(partner) - at(b) - at(c));
    };
    if (diagonal(1, 2, 3) < diagonal(2, 1, 3)) std::swap(corner[1], corner[2]);
    if (diagonal(3, 1, 2) < diagonal(2, 1, 3)) std::swap(corner[3], corner[2]);
}

/// Halves every edge. The new nodes follow the old ones.
void refine(Mesh& mesh) {
    const NodeLists neighbours = neighbours_of(mesh, cells_at_nodes(mesh));
    check_index_limit((neighbours.item.size() + mesh.points.size()) / 2.0, "nodes");
    std::vector<Index> middle = large_array<Index>(neighbours.item.size());
    mesh.points.reserve((neighbours.item.size() + mesh.points.size()) / 2);
    prefer_huge_pages(mesh.points.data(), mesh.points.capacity() * sizeof(Point));
    for (Index node = 0, old_nodes = mesh.nodes(); node < old_nodes; ++node) {
        for (Offset k = neighbours.start[node]; k < neighbours.start[node + 1]; ++k) {
            const Index other = neighbours.item[k];
            middle[k] = other > node ? mesh.nodes() : node;
            if (other > node) mesh.points.push_back(0.5 * (mesh.points[node] + mesh.points[other]));
        }
    }
    const auto between = [&](Index a, Index b) {
        const Nodes list = neighbours[std::min(a, b)];
        return middle[&*std::ranges::lower_bound(list, std::max(a, b)) - neighbours.item.data()];
    };
    for (int d = 0; d <= mesh.dimensions; ++d) {
        std::vector<Index> finer = large_array<Index>(mesh.elements[d].size() << d);
        parallel_ranges(mesh.count(d), [&](Index begin, Index end) {
            Index* next = finer.data() + (Offset{begin} * (d + 1) << d);
            for (Index i = begin; i < end; ++i) {
                std::array<Index, 4> corner{};
                std::ranges::copy(mesh.element(d, i), corner.begin());
                if (d == 3) shorten_diagonal(mesh, corner);
                for (std::size_t k = 0; k < children[d].size(); k += 2) {
                    if (children[d][k] == ' ') ++k;
                    *next++ = between(corner[children[d][k] - '0'], corner[children[d][k + 1] - '0']);
                }
            }
        });
        mesh.elements[d] = std::move(finer);
    }
    for (Group& group : mesh.groups) {
        const Index each = 1 << group.dimensions;
        std::vector<Index> members = large_array<Index>(group.members.size() * each);
        for (Index i = 0; i < std::ssize(members); ++i)
            members[i] = group.members[i >> group.dimensions] * each + (i & (each - 1));
        group.members = std::move(members);
    }
    std::vector<Index> parts(mesh.part_of_cell.size() << mesh.dimensions);
    for (std::size_t cell = 0; cell < parts.size(); ++cell) parts[cell] = mesh.part_of_cell[cell >> mesh.dimensions];
    mesh.part_of_cell = std::move(parts);
}

}  // namespace

Mesh box_mesh(const Grid& grid) {
    const int d = grid.dimensions;
    double cells = 1;
    for (int axis = 0; axis < d; ++axis) cells *= static_cast<double>(grid.cells[axis]) * (axis + 1);
    check_size(cells + 1);
    Mesh mesh{d};
    mesh.points.reserve(grid.point_count());
    mesh.elements[d].reserve(static_cast<std::size_t>(cells) * (d + 1));
    for (int side = 0; side < 2 * d; ++side) mesh.groups.push_back({d - 1, side + 1, std::string(side_names[side])});
    const Grid::Place all_strides = grid.strides();
    std::vector<Index> strides(all_strides.begin(), all_strides.begin() + d);
    for (Index node = 0; node < grid.point_count(); ++node) {
        const Grid::Place place = grid.place_of(node);
        mesh.points.push_back(grid.at(place));
        if (!grid.starts_a_cell(place)) continue;
        add_simplices(mesh.elements[d], node, strides);
        for (int side = 0; side < 2 * d; ++side) {
            const int axis = side / 2;
            if (place[axis] != side % 2 * (grid.cells[axis] - 1)) continue;
            std::vector<Index> along = strides;
            along.erase(along.begin() + axis);
            Index face = mesh.count(d - 1);
            add_simplices(mesh.elements[d - 1], node + side % 2 * strides[axis], along);
            while (face < mesh.count(d - 1)) mesh.groups[side].members.push_back(face++);
        }
    }
    return mesh;
}

Mesh refined(Mesh mesh, const Options& options) {
    const int times = keys::refine.integer(options);
    double elements = 0;
    for (int d = 0; d <= mesh.dimensions; ++d) elements += std::ldexp(mesh.count(d), d * times);
    check_size(elements);
    for (int i = 0; i < times; ++i) refine(mesh);
    return mesh;
}

}  // namespace krylite::problems
