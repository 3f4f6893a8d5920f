// Named data on its way from a file to the solver, and into a dump.
#include "apps/run/problem.hpp"
#include "tests/support/equations.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::app {
namespace {

std::vector<double> fields_of(const Options& options) {
    const Problem problem = load_problem(options);
    const std::span<const double> fields = std::get<0>(problem.system).hints().data.at("fields");
    return {fields.begin(), fields.end()};
}

TEST_CASE("problem.fields is read like a vector, and a dump saves it") {
    const test::Scratch scratch;
    Options options = test::equation("poisson", 1, 5);
    options.set("problem.fields", scratch.write("fields.txt", "0\n0\n1\n1\n0\n"));
    const std::vector<double> expected{0, 0, 1, 1, 0};
    CHECK(fields_of(options) == expected);

    options.set("solver.dump_to", scratch.path("dumps"))
        .set("solver.max_iterations", 1)
        .set("preconditioner.type", "none");
    REQUIRE(!run(options).report.overall());
    CHECK(fields_of(Options::from_file(scratch.path("dumps/system-1/solve.yaml"))) == expected);
}

TEST_CASE("problem.fields must have one number for each row") {
    const test::Scratch scratch;
    const auto refusal_of = [&](std::string_view table) {
        const std::string file = scratch.write("fields.mtx", "%%MatrixMarket matrix array " + std::string(table));
        return test::refusal([&] { load_problem(test::equation("poisson", 1, 2).set("problem.fields", file)); });
    };
    CHECK_CONTAINS(refusal_of("real general\n3 1\n0\n1\n0\n"), "sizes differ: the table of fields is 3 x 1");
    CHECK_CONTAINS(refusal_of("real general\n2 2\n0\n1\n0\n1\n"), "one real number for each row");
    CHECK_CONTAINS(refusal_of("complex general\n2 1\n0 1\n1 0\n"), "one real number for each row");
}

}  // namespace
}  // namespace krylite::app
