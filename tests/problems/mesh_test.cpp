// Gmsh files, and equations on their groups.
#include "core/text.hpp"
#include "io/mesh/gmsh.hpp"
#include "tests/support/equations.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::problems {
namespace {

/// The rectangle from (0, 0) to (2, 1). Node 99 is in no cell, and the first two triangles are in two groups.
constexpr std::string_view rectangle = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
5
1 1 "hot side"
1 2 "cold"
2 1 "copper"
2 2 "wood"
2 3 "half"
$EndPhysicalNames
$Nodes
7
10 0 0 0
99 5 5 0
2 1 0 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
$EndNodes
$Elements
8
1 1 2 1 1 10 4
2 1 2 2 2 3 6
3 2 2 1 1 10 2 5
4 2 2 3 1 10 2 5
5 2 2 1 1 10 4 5
6 2 2 3 1 10 4 5
7 2 2 2 2 2 3 6
8 2 2 2 2 2 6 5
$EndElements
)";

/// One tetrahedron in group 7 with a face in group 5. In a binary file, i is an int, u a size and d a double.
std::string tetrahedron(bool binary) {
    const auto section = [&](std::string_view name, std::string_view numbers, std::string_view start = "") {
        std::string text = fmt::format("${}\n{}", name, start);
        for (const std::string_view word : split(numbers, " ")) {
            const auto append = [&](auto raw) { text.append(reinterpret_cast<const char*>(&raw), sizeof raw); };
            const double value = *parse_number(word.substr(1));
            if (!binary) text += fmt::format("{} ", value);
            if (binary && word[0] == 'i') append(static_cast<std::int32_t>(value));
            if (binary && word[0] == 'u') append(static_cast<std::uint64_t>(value));
            if (binary && word[0] == 'd') append(value);
        }
        return fmt::format("{}\n$End{}\n", text, name);
    };
    return section("MeshFormat", binary ? "i1" : "", binary ? "4.1 1 8\n" : "4.1 0 8") +
           section("Entities", "u0 u0 u1 u1  i1 d0 d0 d0 d1 d1 d0 u1 i-5 u0  i1 d0 d0 d0 d1 d1 d1 u1 i7 u1 i1") +
           section("Nodes",
                   "u2 u4 u1 u4  i2 i1 i1 u3 u1 u2 u3 d0 d0 d0 d9 d9 d1 d0 d0 d9 d9 d0 d1 d0 d9 d9  "
                   "i3 i1 i0 u1 u4 d0 d0 d1") +
           section("Elements", "u2 u2 u1 u2  i2 i1 i2 u1 u1 u1 u2 u3  i3 i1 i4 u1 u2 u1 u2 u3 u4");
}

std::string replaced(std::string_view whole, std::string_view from, std::string_view to) {
    std::string text;
    for (std::size_t at = whole.find(from); at != std::string_view::npos; at = whole.find(from)) {
        text.append(whole.substr(0, at)).append(to);
        whole.remove_prefix(at + from.size());
    }
    return text.append(whole);
}

Mesh read(std::string_view text) {
    io::InputFile file("a.msh", text);
    return io::read_gmsh(file);
}

TEST_CASE("an element in two groups is one cell, and a stray node is left out") {
    const Mesh mesh = read(replaced(rectangle, "\n", GENERATE("\n", "\r\n", "\r", " \n\n")));
    CHECK(mesh.nodes() == 6);
    CHECK(mesh.cells() == 4);
    CHECK(mesh.measure() == 2);
    CHECK(mesh.groups.at(0).name == "hot side");
    CHECK(mesh.groups.at(4).members == mesh.groups.at(2).members);
    CHECK_CONTAINS(mesh.notes.at(0), "nodes 1");
}

TEST_CASE("version 4.1 reads as text and as binary, and never when it is cut short") {
    const std::string text = tetrahedron(GENERATE(false, true));
    const Mesh mesh = read(text);
    CHECK(mesh.measure() == 1.0 / 6);
    CHECK(mesh.groups.at(0).number == 5);
    CHECK(mesh.measure(mesh.groups.at(0)) == 0.5);
    for (std::size_t size = 1; size + 1 < text.size(); ++size)
        CHECK_CONTAINS(test::refusal([&] { read(text.substr(0, size)); }), "a.msh");
}

TEST_CASE("a faulty mesh gets a message with the line and the fault") {
    const auto refusal = [](std::string_view from, std::string_view to) {
        return test::refusal([&] { read(replaced(rectangle, from, to)); });
    };
    CHECK_CONTAINS(refusal("2 6 5", "10 2 3"), "a.msh:31: element 8 at (0, 0, 0) is degenerate: it has no area");
    CHECK_CONTAINS(refusal("8 2 2 2 2 2", "8 3 2 2 2 3 2"), "a.msh:31: quadrangles");
    CHECK_CONTAINS(refusal("8 2 2 2 2 2", "8 9 2 2 2 2"), "Mesh.ElementOrder = 1");
    CHECK_CONTAINS(refusal("2 6 5", "2 6 77"), "element 8 has node 77");
    CHECK_CONTAINS(refusal("99 5", "6 5"), "two nodes have the number 6");
    CHECK_CONTAINS(refusal("99 5", "99 5,5"), "decimal point");
    CHECK_CONTAINS(refusal("\n8\n", "\n2000000000\n"), "announced");
    CHECK_CONTAINS(refusal("\n8\n", "\n7\n"), "expected $EndElements");
    CHECK_CONTAINS(refusal("2.2 0", "4 0"), "MSH 4 is not supported");
}

TEST_CASE("two materials in series share one flux") {
    const test::Scratch scratch;
    Options options = app::options_for_file(scratch.write("a.msh", rectangle));
    options.set("problem.equation", "diffusion").set("device", "cpu").set("problem.refine", GENERATE(0, 2));
    options.set("problem.materials.copper.diffusivity", 4).set("problem.exact", "x < 1 ? 2.5 - x/2 : 4 - 2*x");
    options.set("problem.boundary.hot side.neumann", 2).set("problem.boundary.2.dirichlet", "0");
    CHECK(app::run(options).report.errors->l2 < 1e-7);

    const auto refusal = [&](std::string_view key, std::string_view value) {
        return test::refusal([&] { app::load_problem(Options(options).set(key, value)); });
    };
    CHECK_CONTAINS(refusal("problem.boundary.warm.neumann", "1"), R"("warm"; name "cold", "hot side" or "rest")");
    CHECK_CONTAINS(refusal("problem.materials.cold.source", "1"), R"(name "copper", "half" or "wood")");
    CHECK_CONTAINS(refusal("problem.materials.half.diffusivity", "1"), "the same cells");
    CHECK_CONTAINS(refusal("problem.refine", "20"), "the limit is");
    CHECK_CONTAINS(refusal("problem.mesh", scratch.write("b.msh", replaced(rectangle, "6 2 1 0", "6 2 1 1"))),
                   "z varies");
    CHECK_CONTAINS(refusal("problem.mesh", scratch.write("c.msh", replaced(rectangle, "1 10 4\n", "1 10 99\n"))),
                   "embed it");
    CHECK_CONTAINS(refusal("problem.boundary.cold.dirichlet", "1"), "\"cold\" is the group number 2");
    CHECK_CONTAINS(refusal("problem.boundary.1.neumann", "2"), "\"hot side\" is the group number 1");
    CHECK_CONTAINS(refusal("problem.materials.1.diffusivity", "2"), "the same cells");

    const std::string periodic = std::string(rectangle) + "$Periodic\n1\n1 2 1\n2\n3 10\n6 4\n$EndPeriodic\n";
    CHECK(read(periodic).cells() == 4);
    CHECK_CONTAINS(refusal("problem.mesh", scratch.write("d.msh", periodic)), "$Periodic");
    CHECK_FALSE(read(std::string(rectangle) + "$Periodic\n0\n$EndPeriodic\n").is_periodic);
}

TEST_CASE("each of two bodies needs its own support") {
    const test::Scratch scratch;
    const std::string apart = replaced(replaced(rectangle, "2 2 3 6\n8", "2 99 3 6\n8"), "2 2 6 5", "2 99 6 3");
    Options options = app::options_for_file(scratch.write("a.msh", apart)).set("problem.equation", "elasticity");
    options.set("problem.young", 1).set("problem.boundary.hot side.displacement", "0");
    CHECK_CONTAINS(test::refusal([&] { app::load_problem(options); }), "in the group \"wood\", has no support");
    CHECK_NOTHROW(app::load_problem(options.set("problem.boundary.cold.displacement", "0")));
}

/// Each element is its group and then its nodes, from 1.
std::string mesh_text(const std::vector<Point>& points, const std::vector<std::vector<int>>& elements) {
    constexpr std::array<int, 4> types{15, 1, 2, 4};
    std::string text = fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
        text += fmt::format("{} {} {} {}\n", i + 1, points[i][0], points[i][1], points[i][2]);
    text += fmt::format("$EndNodes\n$Elements\n{}\n", elements.size());
    for (std::size_t i = 0; i < elements.size(); ++i) {
        text += fmt::format("{} {} 1", i + 1, types.at(elements[i].size() - 2));
        for (const int number : elements[i]) text += fmt::format(" {}", number);
        text += '\n';
    }
    return text + "$EndElements\n";
}

/// Why the equation cannot be set up on the mesh, or "accepted".
std::string verdict(const std::string& mesh, Options options) {
    const test::Scratch scratch;
    try {
        app::load_problem(options.set("problem.mesh", scratch.write("a.msh", mesh)));
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

TEST_CASE("a flat mesh must lie in a plane of constant z") {
    const std::string upright = mesh_text({{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}, {{1, 1, 2, 3}});
    CHECK_CONTAINS(verdict(upright, {{"problem.equation", "poisson"}}), "must lie in a plane of constant z");
}

TEST_CASE("parts that touch or overlap without sharing nodes are refused, unless the cut is named") {
    const Options poisson{{"problem.equation", "poisson"}};
    // The first triangle has a side on x = 1. So has the second, until it is moved.
    const auto pair = [](double size, const Point& shift) {
        return mesh_text({{0, 0, 0},
                          {1, 0, 0},
                          {1, 1, 0},
                          Point{1, 0, 0} + shift,
                          Point{1, size, 0} + shift,
                          Point{1 + size, 0, 0} + shift},
                         {{1, 1, 2, 3}, {1, 4, 5, 6}, {7, 2, 3}, {7, 4, 5}});
    };
    CHECK_CONTAINS(verdict(pair(1, {}), poisson), "share no nodes");
    CHECK_CONTAINS(verdict(pair(1, {1e-7, 0, 0}), poisson), "share no nodes");
    CHECK_CONTAINS(verdict(pair(0.1, {0, 0.4, 0}), poisson), "share no nodes");
    CHECK_CONTAINS(verdict(pair(0.1, {-0.3, 0.1, 0}), poisson), "share no nodes");
    CHECK(verdict(pair(1, {0.01, 0, 0}), poisson) == "accepted");
    CHECK(verdict(pair(1, {}), Options(poisson).set("problem.boundary.7.neumann", 0)) == "accepted");

    const std::string rods = mesh_text({{0, 0, 0}, {1, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{1, 1, 2}, {1, 3, 4}});
    CHECK_CONTAINS(verdict(rods, poisson), "at (1, 0, 0)");
    const std::string solids = mesh_text({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}, {0, 0, -1}},
                                         {{1, 1, 2, 3, 4}, {1, 5, 2, 3, 6}});
    CHECK_CONTAINS(verdict(solids, poisson), "share no nodes");

    // A fan round node 1 that does not close has a crack, but between two materials it has a seam.
    const auto fan = [](int last_group) {
        return mesh_text({{0, 0, 0}, {1, 0, 0}, {-1, 1, 0}, {-1, -1, 0}, {1, 0, 0}},
                         {{1, 1, 2, 3}, {1, 1, 3, 4}, {last_group, 1, 4, 5}});
    };
    CHECK(verdict(fan(1), poisson) == "accepted");
    CHECK_CONTAINS(verdict(fan(2), poisson), "share no nodes");
}

TEST_CASE("a part that can turn about a node or an edge is refused, and parts that hold each other are not") {
    const double unit = GENERATE(1e-6, 1.0, 1e5);
    Options held{{"problem.equation", "elasticity"}, {"problem.young", "1"}, {"problem.boundary.1.displacement", "0"}};
    held.set("problem.refine", GENERATE(0, 2));
    const auto scaled = [&](std::vector<Point> points) {
        for (Point& point : points) point = unit * (point + Point{0.1, 0.7, 0.3});
        return points;
    };
    // Two triangles meet at node 3. Group 1 is the nodes `pins`.
    const auto arch = [&](double rise, const std::vector<int>& pins) {
        std::vector<std::vector<int>> elements{{5, 1, 2, 3}, {6, 3, 4, 5}};
        for (const int pin : pins) elements.push_back({1, pin});
        return mesh_text(scaled({{0, 0, 0}, {0, 2, 0}, {1, rise, 0}, {2, 2, 0}, {2, 0, 0}}), elements);
    };
    CHECK_CONTAINS(verdict(arch(1, {1, 2}), held), "in the group \"6\", can turn");
    CHECK_CONTAINS(verdict(arch(0, {1, 5}), held), "can turn");
    CHECK(verdict(arch(1, {1, 5}), held) == "accepted");
    CHECK(verdict(arch(1, {1, 2, 4}), held) == "accepted");

    // Two tetrahedra share the edge from node 1 to node 2, and the first is clamped.
    const Point hinge = GENERATE(Point{1, 0.1, 0.4}, Point{1, 0.3, 1e-3}, Point{1, 1e-4, 1e-5});
    const std::vector<Point> points = scaled({{0, 0, 0}, hinge, {0, 0.2, 1}, {0, 1, 0}, {0, 0.2, -1}, {0, -1, 0}});
    std::vector<std::vector<int>> door{{5, 1, 2, 3, 4}, {6, 1, 2, 5, 6}, {1, 1}, {1, 3}, {1, 4}};
    CHECK_CONTAINS(verdict(mesh_text(points, door), held), "in the group \"6\", can turn");
    door.push_back({1, 6});
    CHECK(verdict(mesh_text(points, door), held) == "accepted");
}

TEST_CASE("refined tetrahedra fill the body without gaps, and give order 2") {
    const test::Scratch scratch;
    Options options = app::options_for_file(scratch.write("a.msh", tetrahedron(false))).set("problem.refine", 4);
    const Mesh mesh = app::load_mesh(options);
    CHECK(mesh.nodes() == 17 * 18 * 19 / 6);
    CHECK(std::abs(mesh.measure() - 1.0 / 6) < 1e-13);
    CHECK(boundary_faces(mesh, cells_at_nodes(mesh)).size() == std::size_t{3} * 4 * 256);

    options.set("problem.equation", "poisson").set("device", "cpu").set("problem.exact", "exp(z) * cos(x)");
    options.set("problem.boundary.5.neumann", "-cos(x)").set("problem.boundary.rest.dirichlet", "exact");
    CHECK(std::abs(test::observed_order(options).l2 - 2) < 0.1);
}

}  // namespace
}  // namespace krylite::problems
