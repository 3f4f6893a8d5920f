#include "krylite/study.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "api/schema.hpp"
#include "apps/study/trends.hpp"
#include "tests/apps/program.hpp"
#include "tests/support/catch.hpp"

namespace krylite {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* poisson = "problem: {equation: poisson, grid: {dimensions: 1, points: 20}}\n";
constexpr const char* two_by_two = "%%MatrixMarket matrix array real general\n2 2\n2\n1\n1\n3\n";

struct Bench {
    test::Scratch scratch;
    StudySettings settings{.folder = scratch.path("out"), .overrides = {{"device", test::device()}}};

    [[nodiscard]] std::vector<StudyRow> run(const std::string& text) const {
        return run_study(scratch.write("study.yaml", text), settings).rows;
    }
    /// A letter for each row: r if it was reused, and n if it is new.
    [[nodiscard]] std::string reuse(const std::string& text) const {
        std::string letters;
        for (const StudyRow& row : run(text)) letters += row.reused ? 'r' : 'n';
        return letters;
    }
    [[nodiscard]] std::string output(const std::string& name) const {
        return test::contents_of(scratch.path("out/" + name));
    }
};

TEST_CASE("a sweep runs the product of its axes, in whatever way they are written") {
    const Bench bench;
    const auto rows =
        bench.run(std::string(poisson) +
                  "sweep:\n  problem: {grid.points: [4, 6]}\n  variants:\n"
                  "    - {name: a, preconditioner.type: none}\n    - {name: b, preconditioner: {type: lu}}\n");
    REQUIRE(rows.size() == 4);
    for (int i = 0; i < 4; ++i) {
        CHECK(rows[i].status == "converged");
        CHECK(rows[i].measures.at("rows") == (i < 2 ? 4 : 6));
        CHECK(rows[i].config.at("preconditioner.type") == (i % 2 == 0 ? "none" : "lu"));
    }
    CHECK(bench.output("results.csv").starts_with("problem.grid.points,variant,status,rows,"));
}

TEST_CASE("a study's curves and estimates agree with theory") {
    const Bench bench;
    const auto rows = bench.run(std::string(poisson) +
                                "study: {true_residual: yes, error: yes}\npreconditioner: {type: none}\n"
                                "sweep: {solver.method: [cg, gmres, bicgstab]}\n");
    for (const StudyRow& row : rows) {
        const auto& curves = row.curves;
        const auto steps = std::size_t(row.measures.at("iterations"));
        for (const char* name : {"residual", "products", "seconds", "true_residual", "error"})
            REQUIRE(curves.at(name).size() == steps + 1);
        for (std::size_t i = 0; i <= steps; ++i)
            CHECK(std::abs(curves.at("true_residual")[i] - curves.at("residual")[i]) < 1e-8);
        CHECK(curves.at("error").front() == 1);
        CHECK(curves.at("error").back() < 1e-6);
        CHECK(std::ranges::is_sorted(curves.at("seconds")));
        CHECK(curves.at("products").back() == double(steps) * (row.choices[0].second == "bicgstab" ? 2 : 1));
    }
    const double condition = std::pow(std::tan(std::numbers::pi / 42), -2);
    CHECK(std::abs(rows[0].measures.at("condition_number") / condition - 1) < 0.03);
}

TEST_CASE("the fitted exponent is that of a power law") {
    for (const double p : {-1.5, 0.0, 0.5, 2.0}) {
        std::vector<study::Point> points{{5, 0}};
        for (const double x : {0.1, 3.0, 70.0}) points.push_back({x, 7 * std::pow(x, p)});
        CHECK(std::abs(study::fitted_exponent(points).value() - p) < 1e-12);
    }
    CHECK(!study::fitted_exponent({{2, 1}, {2, 3}}));
}

TEST_CASE("a study resumes, and never reuses a stale row") {
    Bench bench;
    bench.scratch.write("A.mtx", two_by_two);
    const std::string text = "problem: {matrix: A.mtx}\nsweep: {solver.method: [cg, gmres, bicgstab]}\n";
    bench.settings.monitor = [](std::size_t finished, std::size_t, const std::string&) { return finished < 2; };
    CHECK(bench.reuse(text) == "nn");
    CHECK_CONTAINS(bench.output("report.html"), "Interrupted after 2 runs");
    bench.settings.monitor = nullptr;
    CHECK(bench.reuse(text) == "rrn");
    const std::string table = bench.output("results.csv");
    CHECK(bench.reuse(text) == "rrr");
    CHECK(bench.output("results.csv") == table);
    CHECK(bench.reuse(text + "solver: {rtol: 1e-3}\n") == "nnn");
    CHECK(bench.reuse(text + "study: {repeats: 1}\n") == "nnn");

    const auto written = fs::last_write_time(bench.scratch.path("A.mtx"));
    std::string changed = two_by_two;
    changed[changed.size() - 2] = '4';
    fs::last_write_time(bench.scratch.write("A.mtx", changed), written);
    CHECK(bench.reuse(text) == "nnn");

    for (const auto& saved : fs::directory_iterator(bench.scratch.path("out/rows"))) fs::resize_file(saved, 40);
    CHECK(bench.reuse(text) == "nnn");

    // The program is another build than this test, and the number of threads is part of a CPU's name.
    const std::string command = "study study.yaml -o out --set device=cpu";
    CHECK_CONTAINS(test::run_program(bench.scratch, command, "OMP_NUM_THREADS=1").out, "0 reused");
    CHECK_CONTAINS(test::run_program(bench.scratch, command, "OMP_NUM_THREADS=1").out, "3 reused");
    CHECK_CONTAINS(test::run_program(bench.scratch, command, "OMP_NUM_THREADS=2").out, "0 reused");
}

TEST_CASE("a registered preconditioner joins the sweep, and is reused only under its version") {
    Bench bench;
    int setups = 0;
    bench.settings.registry.preconditioners["copy"] = [&](const Matrix<double>& a) {
        ++setups;
        const auto copy = [rows = a.rows()](const double* x, double* y) { std::copy_n(x, rows, y); };
        return LinearOperator<double>{.rows = a.rows(), .apply = copy, .on_host = true, .is_definite = true};
    };
    const std::string text =
        std::string(poisson) + "sweep: {preconditioner.type: [none, 'user:copy', 'user:absent']}\n";
    const auto rows = bench.run(text);
    CHECK(setups == 4);
    CHECK(rows[1].measures.at("iterations") == rows[0].measures.at("iterations"));
    CHECK(rows[2].status == "error");
    CHECK_CONTAINS(rows[2].message, "the registry has user:copy");
    CHECK(bench.reuse(text) == "rnn");
    bench.settings.registry_version = "1";
    CHECK(bench.reuse(text) == "rnn");
    CHECK(bench.reuse(text) == "rrn");
    bench.settings.registry_version = "2";
    CHECK(bench.reuse(text) == "rnn");
}

TEST_CASE("a failed run is a row, labels stay text, and earlier figures go") {
    const Bench bench;
    bench.scratch.write("A.mtx", two_by_two);
    const auto rows = bench.run(
        "problem: {matrix: A.mtx}\nsweep:\n  - {name: '=SUM(1,\"2\")'}\n  - {name: ' @<b>', problem.matrix: B.mtx}\n"
        "  - {name: -1, solver.max_iterations: 0}\n");
    CHECK(rows.at(0).status == "converged");
    CHECK_CONTAINS(rows.at(1).message, "B.mtx");
    for (const char* start : {"\n\"'=SUM(1,\"\"2\"\")\",converged,", "\n' @<b>,error,", "\n-1,iteration_limit,"})
        CHECK_CONTAINS(bench.output("results.csv"), start);
    CHECK_CONTAINS(bench.output("figures/residual.svg"), "@&#60;b&#62;");

    bench.scratch.write("out/figures/mine.svg", "kept");
    CHECK(bench.run("problem: {matrix: A.mtx}\nstudy: {task: product}\n").at(0).status == "ok");
    CHECK(!fs::exists(bench.scratch.path("out/figures/residual.svg")));
    CHECK(bench.output("figures/mine.svg") == "kept");
}

TEST_CASE("an override pins a swept key, but not one that names a variant") {
    Bench bench;
    bench.settings.overrides["solver.method"] = "gmres";
    const auto rows = bench.run(std::string(poisson) + "sweep: {solver.method: [cg, minres]}\n");
    REQUIRE(rows.size() == 1);
    CHECK(rows[0].config.at("solver.method") == "gmres");
    CHECK_CONTAINS(test::refusal([&] { return bench.run("sweep: [{name: CG, solver.method: cg}]"); }),
                   "variants set it");
}

TEST_CASE("a wrong study is refused with its line, and nothing is written") {
    std::string many = "1";
    for (int i = 2; i <= 101; ++i) many += fmt::format(",{}", i);
    const std::vector<std::pair<std::string, std::string>> cases{
        {"sweep: {solver.methd: [cg]}", R"(:2: unknown key "solver.methd"; did you mean "solver.method")"},
        {"sweep: {solver.method: [cg, gmers]}", "did you mean \"gmres\""},
        {"sweep:\n  solver.method: cg, gmres", ":3: to sweep \"solver.method\", give a list"},
        {"sweep: {solver.rtol: [1e-3, 0.001]}", "twice"},
        {"sweep: {solver.rtol: [1e-3], variants: [{name: a, solver.rtol: 0.1}]}", "solver.rtol is swept twice"},
        {"sweep: [{solver.method: cg}]", "- name: NAME"},
        {"sweep: [{name: a}, {name: a}]", "two variants are named"},
        {"sweep: &loop {a: *loop}", "a sweep holds"},
        {"sweeps: {solver.method: [cg]}", "did you mean \"sweep\""},
        {"study: {repeat: 2}", "study.repeats"},
        {"output: {solution: x.mtx}", "leave it out"},
        {"sweep: {problem.matrix: [absent.mtx]}", "two problems"},
        {fmt::format("sweep: {{solver.restart: [{0}], solver.atol: [{0}]}}", many), "at most 10000 runs"}};
    for (const auto& [text, cause] : cases) {
        const Bench bench;
        const std::string whole_file = poisson + text;
        CHECK_CONTAINS(test::refusal([&] { return bench.run(whole_file); }), cause);
        CHECK(bench.scratch.file_count() == 1);
    }
}

TEST_CASE("the shipped studies run, and refinement shows order 2") {
    const std::map<std::string, std::string> smaller{{"refinement", "preconditioner.type=amg"},
                                                     {"preconditioners", "problem.grid.points=16"},
                                                     {"formats", "problem.random.rows=100"},
                                                     {"imbalance", "problem.random.rows=100"}};
    for (const fs::path& file : fs::directory_iterator(test::source("configs/studies"))) {
        const test::Scratch scratch;
        const std::string name = file.stem();
        const test::Outcome outcome =
            test::run_program(scratch, fmt::format("study '{}' --set device={} --set study.repeats=0 --set {}",
                                                   file.string(), test::device(), smaller.at(name)));
        INFO(outcome.out << outcome.err);
        REQUIRE(outcome.status == 0);
        const Json results = Json::parse(test::contents_of(scratch.path(name + "-results/results.json")));
        std::vector<double> orders;
        for (const Json& figure : results["figures"]) {
            const std::string stem = figure["name"];
            CHECK(fs::exists(scratch.path(fmt::format("{}-results/figures/{}.svg", name, stem))));
            if (stem == "l2_error") orders.assign(figure["exponents"].begin(), figure["exponents"].end());
        }
        CHECK(orders.empty() == (name != "refinement"));
        for (const double order : orders) CHECK(std::abs(order - 2) < 0.05);
        if (name == "formats") continue;  // where some are rightly refused
        for (const Json& row : results["rows"]) CHECK(row["message"].get<std::string>().empty());
    }
}

TEST_CASE("a study sweeps the keys of parts, and tells their rows apart") {
    const Bench bench;
    const std::string start =
        std::string(poisson) + "sweep: {preconditioner: {type: [amg], smoother: {type: [ssor], omega: ";
    const std::vector<StudyRow> rows = bench.run(start + "[1, 1.2]}}}\n");
    REQUIRE(rows.size() == 2);
    CHECK(rows[1].config.at("preconditioner.smoother.omega") == "1.2");
    CHECK(bench.reuse(start + "[1.2, 1.3]}}}\n") == "rn");
}

TEST_CASE("the JSON Schema describes every key") {
    const Json schema = Json::parse(test::run_program({}, "options --schema").out);
    const Json& definitions = schema["definitions"];
    for (const Option& option : krylite::schema()) {
        if (option.kind == Option::Kind::part) continue;
        CHECK(definitions.at("value." + std::string(option.key))["description"].get<std::string>() == option.help);
    }
    const Json& part = definitions.at("config.part");
    CHECK(part.at("properties").contains("omega"));
    CHECK(!part.at("properties").contains("update"));
    CHECK_CONTAINS(part.at("patternProperties").dump(), "\"#/definitions/config.part\"");
    CHECK(schema["properties"]["solver"]["$ref"].get<std::string>() == "#/definitions/config.solver");
    CHECK(definitions["config.solver"]["properties"].contains("rtol"));
    CHECK(definitions["value.solver.rtol"]["default"].get<double>() == 1e-8);
    CHECK_CONTAINS(definitions["value.solver.method"].dump(), "\"bicgstab\"");
}

}  // namespace
}  // namespace krylite
