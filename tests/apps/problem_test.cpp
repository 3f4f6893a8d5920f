#include "apps/run/problem.hpp"

#include <numbers>

#include "apps/run/outputs.hpp"
#include "io/output_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/equations.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::app {
namespace {

TEST_CASE("the Poisson matrix has the Laplacian's sine waves as eigenvectors") {
    const int dimensions = GENERATE(1, 2, 3);
    const Index points = GENERATE(1, 2, 27);
    const Csr<double> a = test::poisson(dimensions, points);
    const double step = std::numbers::pi / (points + 1);
    const auto wave = [&](Index row) {
        double value = 1;
        for (int axis = 0; axis < dimensions; ++axis, row /= points) value *= std::sin(step * (row % points + 1));
        return value;
    };
    double worst = 0;
    for (Index row = 0; row < a.rows; ++row) {
        double sum = -2 * dimensions * (1 - std::cos(step)) * wave(row);
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) sum += a.value[k] * wave(a.column[k]);
        worst = std::max(worst, std::abs(sum));
    }
    CHECK(a.rows == std::pow(points, dimensions));
    CHECK(worst < 1e-13);
}

TEST_CASE("a problem is one matrix of a size that can be indexed") {
    CHECK_CONTAINS(test::refusal([] { load_problem({}); }), "no problem");
    CHECK_CONTAINS(test::refusal([] { load_problem({{"problem.matrix", "A"}, {"problem.equation", "poisson"}}); }),
                   "two problems");
    CHECK_CONTAINS(test::refusal([] { test::poisson(3, 2000); }), "the limit is");
}

TEST_CASE("right-hand sides") {
    const test::Scratch scratch;
    Options options{{"problem.equation", "poisson"}, {"problem.grid.dimensions", "1"}, {"problem.grid.points", "3"}};
    const auto system = [&](const std::string& rhs) { return load_problem(options.set("problem.rhs", rhs)).system; };
    const auto file = [&](const std::string& text) { return scratch.write("b.mtx", "%%MatrixMarket matrix " + text); };
    CHECK(std::get<0>(system("ones")).b.value == std::vector<double>{1, 1, 1});
    CHECK(std::get<0>(system("row_sums")).b.value == std::vector<double>{1, 0, 1});
    CHECK(std::get<0>(system(file("coordinate real general\n3 1 1\n2 1 7\n"))).b.value == std::vector<double>{0, 7, 0});
    CHECK(std::get<0>(system(file("array real general\n1 3\n1\n2\n3\n"))).b.rows == 3);
    CHECK(std::get<0>(system(file("array real general\n3 2\n1\n2\n3\n4\n5\n6\n"))).x.columns == 2);
    CHECK(std::get<1>(system(file("array complex general\n3 1\n1 1\n2 2\n3 3\n"))).a.value.front() == ComplexDouble(2));
    CHECK_CONTAINS(test::refusal([&] { system("matrix_file"); }), "no right-hand side");
}

TEST_CASE("a row sum that is only rounding error is zero") {
    const test::Scratch scratch;
    const std::string matrix =
        scratch.write("A", "1 1 0.3\n1 2 -0.1\n1 3 -0.2\n2 1 -1\n2 2 1.000000000001\n3 3 1e-200\n");
    const Problem problem = load_problem({{"problem.matrix", matrix}, {"problem.rhs", "row_sums"}});
    CHECK(std::get<0>(problem.system).b.value == std::vector<double>{0, 1.000000000001 - 1, 1e-200});
}

TEST_CASE("null spaces and coordinates come from files") {
    const test::Scratch scratch;
    Options options{{"problem.equation", "poisson"}, {"problem.grid.dimensions", "1"}, {"problem.grid.points", "6"}};
    options.set("problem.null_space", scratch.write("n.txt", "1\n2\n3\n4\n5\n6\n"));
    options.set("problem.coordinates", scratch.write("xy.txt", "1 2\n3 4\n5 6\n"));
    const System<double> system = std::get<0>(load_problem(options).system);
    CHECK(system.null_space.value == std::vector<double>{1, 2, 3, 4, 5, 6});
    CHECK(system.coordinates.value == system.null_space.value);
    CHECK(system.hints().dimensions == 2);
    options.set("problem.coordinates", scratch.write("short.txt", "1 2\n3 4\n"));
    CHECK_CONTAINS(test::refusal([&] { load_problem(options); }), "2 x 2");
}

TEST_CASE("an output appears whole or not at all") {
    const test::Scratch scratch;
    const std::string path = scratch.write("x", "earlier");
    io::OutputFile(path).write("abandoned");
    CHECK(test::contents_of(path) == "earlier");
    CHECK(scratch.file_count() == 1);

    std::filesystem::create_symlink(path, scratch.path("link"));
    io::OutputFile file(scratch.path("link"));
    file.write("later");
    CHECK(test::contents_of(path) == "earlier");
    file.commit();
    CHECK(test::contents_of(path) == "later");
    CHECK(scratch.file_count() == 2);
}

TEST_CASE("an output may not replace an input or another output") {
    const test::Scratch scratch;
    const std::string file = scratch.path("file");
    const auto refusal = [&](const Options& options, const std::string& config = "") {
        return test::refusal([&] { check_outputs(options, config); });
    };
    CHECK_CONTAINS(refusal({{"problem.matrix", file}, {"output.solution", scratch.path("./file")}}),
                   "would replace problem.matrix");
    CHECK_CONTAINS(refusal({{"output.history", file}, {"output.report", file}}), "would replace output.history");
    CHECK_CONTAINS(refusal({{"output.report", file}}, file), "would replace the file being run");
    CHECK_CONTAINS(refusal({{"output.report", scratch.path()}}), "names a folder");
    CHECK(refusal({{"problem.initial_guess", file}, {"output.solution", file}}) == "(accepted)");
}

}  // namespace
}  // namespace krylite::app
