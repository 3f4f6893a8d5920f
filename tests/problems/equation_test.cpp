// Equations on a box, against manufactured solutions.
#include <omp.h>

#include <nlohmann/json.hpp>

#include "apps/run/run.hpp"
#include "problems/differences/differences.hpp"
#include "problems/elements/physics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/equations.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::problems {
namespace {

constexpr Point rate{1, -0.7, 0.5};
constexpr std::string_view growth = "exp(x - 0.7*y + 0.5*z)";

std::string side_key(int side, std::string_view name) {
    return fmt::format("problem.boundary.{}.{}", problems::side_names[side], name);
}

/// u is `growth`, and the diffusivity along x is 1 + x^2, along y 2 + y^2, and along z 3 + z^2.
Options diffusion(int dimensions, const std::string& boundary, const Point& velocity = {}) {
    Options options = test::equation("diffusion", dimensions, dimensions == 3 ? 7 : 23);
    options.set("problem.exact", growth).set("problem.reaction", "1 + x");
    std::string diffusivity, velocities, source = "1 + x";
    for (int axis = 0; axis < dimensions; ++axis) {
        const std::string k = fmt::format("({} + {}^2)", axis + 1, axis_names[axis]);
        diffusivity += fmt::format("{}{}", axis > 0 ? ", " : "", k);
        velocities += fmt::format("{}{}", axis > 0 ? ", " : "", velocity[axis]);
        source +=
            fmt::format(" + ({0}) * ({1} - 2*{2} - ({0}) * {3})", rate[axis], velocity[axis], axis_names[axis], k);
        for (const int end : {0, 1}) {
            const std::string flux = fmt::format("({}) * {}", (2 * end - 1) * rate[axis], k);
            options.set(side_key(2 * axis + end, boundary),
                        boundary == "dirichlet" ? "exact"
                        : boundary == "neumann" ? fmt::format("{} * {}", flux, growth)
                                                : fmt::format("2 + x, (2 + x + {}) * {}", flux, growth));
        }
    }
    if (length(velocity) > 0) options.set("problem.velocity", velocities);
    return options.set("problem.diffusivity", diffusivity)
        .set("problem.source", fmt::format("({}) * {}", source, growth));
}

/// The displacement is `growth` times a vector, with E = 2.5 and nu = 0.25.
Options elasticity(int dimensions, bool is_plane_stress) {
    constexpr Point size{0.5, 1, -0.8};
    const double lambda = is_plane_stress ? 2.0 / 3 : 1;
    double divergence = 0;
    for (int i = 0; i < dimensions; ++i) divergence += size[i] * rate[i];
    const auto traction = [&](const Point& normal) {
        Point force{};
        for (int i = 0; i < dimensions; ++i) {
            force[i] = lambda * divergence * normal[i];
            for (int j = 0; j < dimensions; ++j) force[i] += (size[i] * rate[j] + size[j] * rate[i]) * normal[j];
        }
        return force;
    };
    const auto list = [&](const Point& factors) {
        std::string text;
        for (int i = 0; i < dimensions; ++i) text += fmt::format("{}{} * {}", i > 0 ? ", " : "", factors[i], growth);
        return text;
    };
    Options options = test::equation("elasticity", dimensions, dimensions == 3 ? 7 : 23);
    options.set("problem.young", 2.5).set("problem.poisson_ratio", 0.25).set("problem.exact", list(size));
    options.set("problem.plane", is_plane_stress ? "stress" : "strain");
    options.set("problem.body_force", list(traction(-1 * rate)));
    for (int side = 0; side < 2 * dimensions; ++side) {
        Point normal{};
        normal[side / 2] = side % 2 == 0 ? -1 : 1;
        options.set(side_key(side, side < 2 ? "displacement" : "traction"),
                    side < 2 ? "exact" : list(traction(normal)));
    }
    return options.set(side_key(2, "displacement_y"), growth);
}

Csr<double> matrix_of(const Options& options) { return std::get<0>(app::load_matrix(options).matrix); }

bool is_exactly_symmetric(const Csr<double>& a) {
    std::map<std::pair<Index, Index>, double> entry;
    for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) entry[{row, a.column[k]}] = a.value[k];
    }
    return std::ranges::all_of(entry,
                               [&](const auto& e) { return entry.at({e.first.second, e.first.first}) == e.second; });
}

TEST_CASE("diffusion has order 2 and a symmetric matrix, with each discretisation and boundary type") {
    const int dimensions = GENERATE(1, 2, 3);
    const std::string boundary = GENERATE("dirichlet", "neumann", "robin");
    const std::string discretisation = GENERATE("differences", "elements");
    CAPTURE(dimensions, boundary, discretisation);
    Options options = diffusion(dimensions, boundary).set("problem.discretisation", discretisation);
    options.set("problem.grid.size", "0.9").set("problem.grid.origin", "-0.2").set("problem.grid.points_y", 9);
    const Errors order = test::observed_order(options);
    CHECK(std::abs(order.l2 - 2) < 0.15);
    CHECK(order.max > 1.5);  // elements lose a logarithm at the corners
    CHECK(is_exactly_symmetric(matrix_of(options)));
}

TEST_CASE("convection has order 2 with central differences, and 1 upwind") {
    const int dimensions = GENERATE(1, 2, 3);
    const std::string boundary = GENERATE("dirichlet", "neumann", "robin");
    const bool upwind = GENERATE(false, true);
    CAPTURE(dimensions, boundary, upwind);
    Options options = diffusion(dimensions, boundary, {3, -2, 2.5}).set("problem.refine", 1);
    const Errors order = test::observed_order(options.set("problem.convection", upwind ? "upwind" : "central"));
    CHECK(std::abs(order.l2 - (upwind ? 1 : 2)) < 0.2);
}

TEST_CASE("periodic sides have order 2, also when nothing fixes the constant") {
    Options options = test::equation("diffusion", 2, 15).set("problem.exact", "5 + sin(2*pi*(x + y) + 1)");
    options.set("problem.grid.periodic", GENERATE("x", "y", "xy"))
        .set("problem.diffusivity", "2 + cos(2*pi*(x + y) + 1)");
    options.set("problem.source", "16*pi^2 * sin(2*pi*(x + y) + 1) * (1 + cos(2*pi*(x + y) + 1))");
    CHECK(std::abs(test::observed_order(options).l2 - 2) < 0.1);
    CHECK(is_exactly_symmetric(matrix_of(options)));
}

TEST_CASE("the model problem has a unit source by elements") {
    const Options options = test::equation("poisson", 1, 1).set("problem.discretisation", "elements");
    CHECK(std::abs(std::get<0>(app::run(options).solution).value.at(1) - 0.125) < 1e-12);
}

TEST_CASE("elements take a full tensor") {
    Options options = test::equation("diffusion", 2, 15).set("problem.discretisation", "elements");
    options.set("problem.diffusivity", "2, 1, 1, 3").set("problem.exact", "exp(x + 2*y)");
    CHECK(std::abs(test::observed_order(options.set("problem.source", "-18 * exp(x + 2*y)")).l2 - 2) < 0.1);
}

TEST_CASE("the errors are the norms that they claim to be") {
    // The discrete solution is zero, so these are the norms of x^2.
    Options options = test::equation("poisson", GENERATE(1, 2, 3), 1).set("problem.discretisation", "elements");
    const app::Report report =
        app::run(options.set("problem.exact", "x^2").set("problem.boundary.rest.dirichlet", "0")).report;
    CHECK(std::abs(report.errors->l2 - std::sqrt(0.2)) < 1e-13);
    CHECK(report.errors->max == 1);
}

TEST_CASE("elasticity has order 2 with supports, rollers and tractions") {
    const auto [dimensions, is_plane_stress] = GENERATE(std::pair(2, false), std::pair(2, true), std::pair(3, false));
    const Options options = elasticity(dimensions, is_plane_stress);
    CHECK(std::abs(test::observed_order(options).l2 - 2) < 0.15);
    CHECK(is_exactly_symmetric(matrix_of(options)));
    const app::System<double> system = std::get<0>(app::load_problem(options).system);
    CHECK(system.hints().dimensions == dimensions);
    CHECK(std::ssize(system.hints().coordinates) == system.a.rows);
}

TEST_CASE("a block under pressure shortens by Hooke's law, and its von Mises stress is that pressure") {
    const int dimensions = GENERATE(2, 3);
    Options options =
        test::equation("elasticity", dimensions, 2).set("problem.young", 10).set("problem.plane", "stress");
    for (int axis = 0; axis < dimensions; ++axis)
        options.set(side_key(2 * axis, fmt::format("displacement_{}", axis_names[axis])), "0");
    options.set(side_key(1, "pressure"), 2)
        .set("problem.exact", dimensions == 2 ? "-x/5, 0.06*y" : "-x/5, 0.06*y, 0.06*z");
    const app::Run done = app::run(options);
    CHECK(done.report.errors->max < 1e-8);
    const Mesh mesh = app::load_mesh(options);
    const auto fields = problems::Elasticity(options, mesh).stresses(mesh, std::get<0>(done.solution).value);
    CHECK(std::ranges::count_if(fields[0].value, [](double stress) { return std::abs(stress - 2) < 1e-7; }) ==
          mesh.cells());
}

TEST_CASE("a range of rows is that part of the whole system, also past 2^31") {
    const problems::Differences small(diffusion(3, "robin", {1, 2, 3}));
    const auto all = small.rows<Index>(0, small.unknowns());
    const auto part = small.rows<std::int64_t>(100, 333);
    const Offset first = all.row_start[100];
    const Offset last = all.row_start[333];
    CHECK(part.row_start.back() == last - first);
    CHECK(part.column == std::vector<std::int64_t>(&all.column[first], &all.column[last]));
    CHECK(part.value == std::vector<double>(&all.value[first], &all.value[last]));
    CHECK(part.rhs == std::vector<double>(&all.rhs[100], &all.rhs[333]));

    const problems::Differences huge(test::equation("poisson", 3, 2000));
    CHECK(huge.rows<std::int64_t>(7'999'999'999, 8'000'000'000).column ==
          std::vector<std::int64_t>{7'995'999'999, 7'999'997'999, 7'999'999'998, 7'999'999'999});
}

TEST_CASE("elements give the same bits on any number of threads") {
    const int threads = omp_get_max_threads();
    const auto system_on = [](int count) {
        omp_set_num_threads(count);
        const app::System<double> system = std::get<0>(app::load_problem(elasticity(3, false)).system);
        return std::tuple(system.a.column, system.a.value, system.b.value);
    };
    const bool same = system_on(1) == system_on(5);
    omp_set_num_threads(threads);
    CHECK(same);
}

TEST_CASE("formulas read as people write them") {
    const auto value = [](std::string_view text, int part = 0) { return Formula("key", text)({2, 3, 4}, part); };
    CHECK(value("-x**2 + 1/2") == -3.5);
    CHECK(value("[min(x, y), z > 3 ? 7 : 8]", 1) == 7);
    CHECK(std::abs(value("log(exp(y)) + sin(pi)") - 3) < 1e-15);

    const test::Scratch scratch;
    const Options options = Options::from_file(scratch.write("a.yaml", R"(problem:
  velocity: [max(x, y), 1e-3]
  boundary: {Left Wall: {robin: [1,2]}, 7: {dirichlet: EXACT}}
)"));
    CHECK(options.values() == Options::Values{{"problem.velocity", "max(x, y), 1e-3"},
                                              {"problem.boundary.Left Wall.robin", "1, 2"},
                                              {"problem.boundary.7.dirichlet", "exact"}});
}

TEST_CASE("a formula that can be read in two ways is refused") {
    const auto refusal = [](std::string_view text) { return test::refusal([&] { Formula("key", text); }); };
    for (const char* text : {"0.3 < x < 0.7", "2 * (1 >= x >= 0)", "x == y == z", "0 < min(x, y) <= 1 ? 1 : 0"})
        CHECK_CONTAINS(refusal(text), "join them with &&");
    for (const char* text : {"1,200.5", "1.200,5", "-1,000,000", "1,5*x", "x + 2,5e-3", "1,5, 2,5"})
        CHECK_CONTAINS(refusal(text), "decimal point and no comma");

    const Formula band("key", "0.3 < x && x <= 0.7, (x > 0) * (y > 0), x < 0 ? y < 0 : y >= 0, max(x > 1, y > 1)");
    for (int part = 0; part < 4; ++part) CHECK(band({0.5, 2, 0}, part) == 1);
    CHECK(band({0.25, 2, 0}) == 0);
    for (const char* text : {"1, 200.5", "[1,200.5]", "0,-9.81", "0.5,0.25", "0,0.125", "1e-3,2", "max(0,5),x"})
        CHECK(Formula("key", text).size() == 2);
    CHECK(Formula("key", "1,0,0").size() == 3);
}

TEST_CASE("a blank is not taken for a condition, a material or a load that was left out") {
    const test::Scratch scratch;
    const auto read = [&](const std::string& keys) {
        return Options::from_file(scratch.write("a.yaml", "problem:\n  equation: diffusion\n  " + keys));
    };
    for (const char* keys : {"boundary.xmax.dirichlet:\n", "boundary: {xmax: {robin: []}}", "boundary.xmax:\n",
                             "boundary.xmax.neumann: ''", "materials.wood.diffusivity: null", "source:\n  exact: x",
                             "source:", "rhs:  # later\n"}) {
        CAPTURE(keys);
        CHECK_CONTAINS(test::refusal([&] { read(keys); }), "is blank");
    }
    CHECK(read("source: null\n  boundary:\n").values().size() == 1);
}

TEST_CASE("the reported configuration of an equation runs again") {
    const test::Scratch scratch;
    const app::Run first = app::run(GENERATE(diffusion(2, "robin"), elasticity(2, true)));
    const std::string config = nlohmann::json::parse(app::report_json(first.report)).at("config").dump();
    const app::Run again = app::run(Options::from_file(scratch.write("again.json", config)));
    CHECK(again.report.errors->l2 == first.report.errors->l2);
}

TEST_CASE("a faulty equation gets a message that names the fault") {
    const test::Scratch scratch;
    const auto refusal = [&](const std::string& equation, const std::string& keys) {
        const std::string text = fmt::format("problem: {{equation: {}, grid.points: 3, {}}}", equation, keys);
        return test::refusal([&] { app::run(Options::from_file(scratch.write("a.yaml", text)).set("device", "cpu")); });
    };
    CHECK_CONTAINS(refusal("poisson", "source: 2*t"), "a.yaml:1: problem.source: cannot read the formula \"2*t\"");
    CHECK_CONTAINS(refusal("poisson", "source: sin(x"), "parenthesis");
    CHECK_CONTAINS(refusal("poisson", "source: x = 1"), "compare with ==");
    CHECK_CONTAINS(refusal("poisson", "source: '0,5'"), "decimal point");
    CHECK_CONTAINS(refusal("poisson", "source: 1/(x - 0.5)"), "must be finite, but is inf at (0.5, ");
    CHECK_CONTAINS(refusal("poisson", "boundary.left.neumann: 1"), "no side \"left\"; name xmin, xmax");
    CHECK_CONTAINS(refusal("poisson", "boundary.xmin.neuman: 1"), "did you mean \"problem.boundary.NAME.neumann\"");
    CHECK_CONTAINS(refusal("poisson", "boundary.xmin: {neumann: 1, dirichlet: 0}"), "contradict");
    CHECK_CONTAINS(refusal("poisson", "young: 1"), "problem.young needs problem.equation: elasticity");
    CHECK_CONTAINS(refusal("diffusion", "velocity: [1, 2]"), "problem.velocity takes 3 values");
    CHECK_CONTAINS(refusal("diffusion", "diffusivity: x - 0.5"), "problem.diffusivity must be positive");
    CHECK_CONTAINS(refusal("diffusion", "diffusivity: 1e308"), "overflows");
    CHECK_CONTAINS(refusal("elasticity", "young: 1"), "has no support");
    CHECK_CONTAINS(refusal("elasticity", "boundary.xmin.displacement_x: 0"), "can slide along y");
    CHECK_CONTAINS(
        refusal("elasticity", "boundary: {xmin.displacement_y: 0, ymin.displacement_x: 0, zmin.displacement_z: 0}"),
        "can turn");
    CHECK_CONTAINS(refusal("elasticity", "boundary.xmin.displacement: 0"), "no Young's modulus");
    CHECK_CONTAINS(refusal("elasticity", "young: 1, poisson_ratio: 0.5, boundary.xmin.displacement: 0"), "below 0.5");
}

TEST_CASE("with no settings, a flow that turns in a circle takes few iterations") {
    // A plane starts with smoothed aggregation, and a slab comes to it after a few steps with plain.
    const auto [dimensions, points, size, velocity, most] =
        GENERATE(std::tuple(2, 400, "1, 1", "y - 0.5, 0.5 - x", 35),
                 std::tuple(3, 200, "1, 1, 0.025", "y - 0.5, 0.5 - x, 0", 60));
    Options options = test::equation("diffusion", dimensions, points).set("problem.grid.size", size);
    options.set("solver.rtol", "1e-8").set("problem.velocity", velocity).set("problem.source", "x");
    options.set("problem.diffusivity", "4e-3")
        .set("problem.boundary.xmin.dirichlet", 0)
        .set("problem.boundary.rest.neumann", 0);
    const app::Report report = app::run(options).report;
    CHECK(report.overall().status == Status::converged);
    CHECK(report.overall().iterations <= most);
    CHECK(report.config.get("preconditioner.aggregation") == "smoothed");
}

TEST_CASE("the size of a problem is foreseen, and not too high") {
    const Options options = GENERATE(
        test::equation("poisson", 2, 90), test::equation("poisson", 3, 40),
        test::equation("elasticity", 2, 20).set("problem.young", 1).set("problem.boundary.xmin.displacement", 0));
    const auto nonzeros = double(std::get<0>(app::load_matrix(options).matrix).nonzeros());
    CHECK(app::least_nonzeros(options) <= 1.05 * nonzeros);
    CHECK(app::least_nonzeros(options) > 0.1 * nonzeros);
    CHECK(app::least_nonzeros({{"problem.matrix", "absent.mtx"}}) == 0);
}

TEST_CASE("a VTK file holds the sides as well as the unknowns") {
    const test::Scratch scratch;
    Options options = test::equation("poisson", 1, 1).set("problem.boundary.rest.dirichlet", "2*x");
    app::run(options.set("output.solution", scratch.path("u.vti")));
    // The size 24 and the doubles 0, 1 and 2, as Python's base64 and struct encode them.
    CHECK_CONTAINS(test::contents_of(scratch.path("u.vti")), ">GAAAAAAAAAAAAAAAAAAAAAAAAAAAAPA/AAAAAAAAAEA=<");
    CHECK_CONTAINS(test::refusal([&] { app::run(options.set("problem.discretisation", "elements")); }),
                   "end the name in .vtu");
}

}  // namespace
}  // namespace krylite::problems
