#include "problems/mesh/mesh.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/disjoint_sets.hpp"
#include "core/host_arrays.hpp"
#include "core/parallel.hpp"

namespace krylite::problems {
namespace {

/// Calls append(first node, last node, list) on each thread, and joins the lists in the order of the nodes.
std::vector<Index> gather(Index nodes, const std::function<void(Index, Index, std::vector<Index>&)>& append) {
    std::vector<std::vector<Index>> parts(thread_count());
    parallel_tasks(parts.size(), [&](std::size_t i) {
        std::vector<Index> part;
        append(nodes * i / parts.size(), nodes * (i + 1) / parts.size(), part);
        parts[i] = std::move(part);
    });
    std::vector<std::size_t> start{0};
    for (const std::vector<Index>& part : parts) start.push_back(start.back() + part.size());
    std::vector<Index> all = large_array<Index>(start.back());
    parallel_tasks(parts.size(), [&](std::size_t i) { std::ranges::copy(parts[i], all.data() + start[i]); });
    return all;
}

/// A face of a cell, by the nodes other than its lowest.
struct Face {
    std::uint64_t others;
    Index cell;
};

/// The faces whose lowest node is `node`. One that two cells share is listed twice in a row.
void list_faces(const Mesh& mesh, const NodeLists& cells_at, Index node, std::vector<Face>& faces) {
    faces.clear();
    for (const Index cell : cells_at[node]) {
        const auto is_lower = [&](Index other) { return other < node; };
        if (std::ranges::count_if(mesh.cell(cell), is_lower) > 1) continue;
        const ElementKey key = key_of(mesh.cell(cell));
        const auto add = [&](int a, int b) {
            faces.push_back({std::uint64_t(key[a]) << 32 | std::uint64_t(key[b]), cell});
        };
        if (key[0] == node && mesh.dimensions == 3) {
            add(1, 2);
            add(1, 3);
        } else if (key[0] == node && mesh.dimensions == 2) {
            add(1, 3);
        }
        add(2, 3);
    }
    std::ranges::sort(faces, {}, &Face::others);
}

}  // namespace

double Mesh::measure(Nodes corners) const {
    const auto edge = [&](int to) { return points[corners[to]] - points[corners[0]]; };
    if (corners.size() == 1) return 1;
    if (corners.size() == 2) return length(edge(1));
    const Point normal = cross(edge(1), edge(2));
    return corners.size() == 3 ? length(normal) / 2 : std::abs(dot(normal, edge(3))) / 6;
}

double Mesh::longest_edge(Nodes corners) const {
    double square = 0;
    for (std::size_t a = 1; a < corners.size(); ++a) {
        for (const Index b : corners.first(a)) {
            const Point edge = points[corners[a]] - points[b];
            square = std::max(square, dot(edge, edge));
        }
    }
    return std::sqrt(square);
}

double Mesh::measure() const {
    double sum = 0;
    for (Index i = 0; i < cells(); ++i) sum += measure(cell(i));
    return sum;
}

double Mesh::measure(const Group& group) const {
    double sum = 0;
    for (const Index i : group.members) sum += measure(element(group.dimensions, i));
    return sum;
}

double Mesh::longest_edge() const {
    double longest = 0;
#pragma omp parallel for reduction(max : longest)
    for (Index i = 0; i < cells(); ++i) longest = std::max(longest, longest_edge(cell(i)));
    return longest;
}

std::array<Point, 2> Mesh::bounds() const {
    Box box{points.front(), points.front()};
    for (const Point& point : points) box.include(point);
    return {box.low, box.high};
}

NodeLists cells_at_nodes(const Mesh& mesh) {
    const std::vector<Index>& corners = mesh.elements[mesh.dimensions];
    NodeLists lists{large_array<Offset>(mesh.points.size() + 1), large_array<Index>(corners.size())};
    // Each thread reads all the cells, from the last, and heeds a range of the nodes.
    const auto for_corners = [&, threads = thread_count()](const auto& visit) {
        parallel_tasks(threads, [&](std::size_t thread) {
            const std::size_t first = mesh.points.size() * thread / threads,
                              count = mesh.points.size() * (thread + 1) / threads - first;
            for (Offset k = std::ssize(corners) - 1; k >= 0; --k) {
                if (corners[k] - first < count) visit(corners[k], k);
            }
        });
    };
    for_corners([&](Index node, Offset) { ++lists.start[node]; });
    std::partial_sum(lists.start.begin(), lists.start.end(), lists.start.begin());
    for_corners([&](Index node, Offset k) { lists.item[--lists.start[node]] = Index(k / (mesh.dimensions + 1)); });
    return lists;
}

NodeLists neighbours_of(const Mesh& mesh, const NodeLists& cells_at, const std::vector<bool>& isolated) {
    const auto is_coupled = [&](Index node) { return isolated.empty() || !isolated[node]; };
    std::vector<Offset> start = large_array<Offset>(mesh.points.size() + 1);
    std::vector<Index> all = gather(mesh.nodes(), [&](Index first, Index last, std::vector<Index>& list) {
        std::vector<char> is_listed(mesh.points.size());
        for (Index node = first; node < last; ++node) {
            const Offset begin = std::ssize(list);
            list.push_back(node);
            is_listed[node] = 1;
            for (const Index cell : is_coupled(node) ? cells_at[node] : Nodes()) {
                for (const Index other : mesh.cell(cell)) {
                    if (is_listed[other] != 0 || !is_coupled(other)) continue;
                    is_listed[other] = 1;
                    list.push_back(other);
                }
            }
            std::sort(list.begin() + begin, list.end());
            for (const Index other : Nodes(list).subspan(begin)) is_listed[other] = 0;
            start[node + 1] = std::ssize(list) - begin;
        }
    });
    std::partial_sum(start.begin(), start.end(), start.begin());
    return {std::move(start), std::move(all)};
}

std::vector<Index> cells_holding(const Mesh& mesh, const NodeLists& cells_at, Nodes corners) {
    std::vector<Index> found;
    for (const Index cell :
         cells_at[std::ranges::min(corners, {}, [&](Index node) { return cells_at[node].size(); })]) {
        const auto is_in_cell = [&](Index node) { return std::ranges::count(mesh.cell(cell), node) > 0; };
        if (std::ranges::all_of(corners, is_in_cell)) found.push_back(cell);
        if (found.size() == 2) break;
    }
    return found;
}

std::vector<Index> boundary_faces(const Mesh& mesh, const NodeLists& cells_at) {
    return gather(mesh.nodes(), [&](Index first, Index last, std::vector<Index>& list) {
        std::vector<Face> faces;
        for (Index node = first; node < last; ++node) {
            list_faces(mesh, cells_at, node, faces);
            for (std::size_t i = 0; i < faces.size(); ++i) {
                const std::uint64_t others = faces[i].others;
                if (i > 0 && faces[i - 1].others == others) continue;
                if (i + 1 < faces.size() && faces[i + 1].others == others) continue;
                const std::array<Index, 3> face{node, Index(others >> 32), Index(others)};
                list.insert(list.end(), face.begin(), face.begin() + mesh.dimensions);
            }
        }
    });
}

std::vector<Index> parts_of(const Mesh& mesh, const NodeLists& cells_at) {
    DisjointSets parts(mesh.cells());
    std::vector<Face> faces;
    for (Index node = 0; node < mesh.nodes(); ++node) {
        list_faces(mesh, cells_at, node, faces);
        for (std::size_t i = 1; i < faces.size(); ++i) {
            if (faces[i - 1].others == faces[i].others) parts.join(faces[i - 1].cell, faces[i].cell);
        }
    }
    std::vector<Index> part_of_cell(mesh.cells());
    Index count = 0;
    for (Index cell = 0; cell < mesh.cells(); ++cell) {
        const Index first = parts.lowest_with(cell);
        part_of_cell[cell] = first == cell ? count : part_of_cell[first];
        if (first == cell) ++count;
    }
    if (count == 1) return {};
    return part_of_cell;
}

ElementKey key_of(Nodes corners) {
    ElementKey key;
    key.fill(std::numeric_limits<Index>::max());
    std::ranges::copy(corners, key.begin());
    for (const auto& [a, b] : {std::pair(0, 1), {2, 3}, {0, 2}, {1, 3}, {1, 2}}) {
        if (key[a] > key[b]) std::swap(key[a], key[b]);
    }
    return key;
}

}  // namespace krylite::problems
