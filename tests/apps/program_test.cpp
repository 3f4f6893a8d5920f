#include "tests/apps/program.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>

#include "apps/run/run.hpp"
#include "io/matrix/matrix_file.hpp"
#include "tests/support/catch.hpp"

namespace krylite {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using test::Outcome;
using test::run_program;
using test::source;

Outcome solve(const test::Scratch& folder, const fs::path& input, const std::string& arguments = "") {
    return run_program(folder, fmt::format("solve --set device={} '{}' {}", test::device(), input.string(), arguments));
}

template <class T = double>
std::vector<T> vector_in(const std::string& path) {
    return std::get<Dense<T>>(io::read_vectors(path).vectors).value;
}

TEST_CASE("every example configuration converges") {
    const test::Scratch scratch;
    bool found_one = false;
    for (const fs::path& config : fs::recursive_directory_iterator(source("configs"))) {
        if (config.extension() != ".yaml" || config.parent_path().filename() == "studies") continue;
        INFO(config);
        found_one = true;
        Options options = Options::from_file(config).set("device", test::device());
        if (test::device() != "cpu") {  // one process, because starting CUDA takes a second
            CHECK(app::run(options).report.overall().status == Status::converged);
            continue;
        }
        const int points = std::min(40, std::stoi(options.get("problem.grid.points")));
        const Outcome outcome = solve(scratch, config, fmt::format("--json --set problem.grid.points={}", points));
        INFO(outcome.err);
        REQUIRE(outcome.status == 0);
        const Json report = Json::parse(outcome.out);
        CHECK(report["relative_residual"].get<double>() <= report["config"]["solver"]["rtol"].get<double>());
        if (options.get("precision") != "single") CHECK(report["relative_residual"].get<double>() <= 1e-8);
        for (const char* key : {"storage/format", "solver/method", "preconditioner/type"}) {
            std::string dotted = key;
            std::ranges::replace(dotted, '/', '.');
            const auto used = report["config"].at(Json::json_pointer(std::string("/") + key)).get<std::string>();
            CHECK(used != "auto");
            if (options.get(dotted) != "auto") CHECK(used == options.get(dotted));
        }
    }
    CHECK(found_one);
}

TEST_CASE("a solve writes its outputs, and its reported configuration runs again") {
    const test::Scratch scratch;
    const Outcome first = solve(scratch, source("configs/matrix_file.yaml"),
                                "-o x.mtx --set output.history=h.csv --set output.report=r.json --repeat 2");
    INFO(first.err);
    REQUIRE(first.status == 0);
    CHECK_CONTAINS(first.out, "converged after");
    const std::vector<double> x = vector_in(scratch.path("x.mtx"));
    REQUIRE(x.size() == 36);
    for (int i = 0; i < 36; ++i) CHECK(std::abs(x[i] - (i + 1)) < 1e-5);

    const Json report = Json::parse(test::contents_of(scratch.path("r.json")));
    CHECK(report["iterations"].get<int>() > 0);
    CHECK(report["nonzeros"].get<int>() == 156);
    CHECK(std::ranges::count(test::contents_of(scratch.path("h.csv")), '\n') == report["iterations"].get<int>() + 2);

    const test::Scratch elsewhere;
    fs::remove(scratch.path("x.mtx"));
    const Outcome again =
        run_program(elsewhere, "solve --json " + elsewhere.write("again.json", report["config"].dump()));
    REQUIRE(again.status == 0);
    CHECK(Json::parse(again.out)["config"].dump() == report["config"].dump());
    CHECK(vector_in(scratch.path("x.mtx")) == x);
}

TEST_CASE("the answer about a triangle lasts into the report and the dump") {
    const test::Scratch scratch;
    scratch.write("A.txt", "1 1 2\n1 2 1\n2 2 4\n2 3 1\n3 3 1\n");
    const Outcome open = solve(scratch, "A.txt");
    CHECK(open.status == 2);
    CHECK_CONTAINS(open.err, "problem.mirror=false");

    const Outcome first = solve(scratch, "A.txt", "--set problem.mirror=false --json");
    REQUIRE(first.status == 0);
    scratch.write("again.json", Json::parse(first.out)["config"].dump());
    REQUIRE(solve(scratch, "again.json", "-o x.mtx").status == 0);
    CHECK(std::abs(vector_in(scratch.path("x.mtx")).at(0) - 0.5) < 1e-7);

    const std::string failing = "--set solver.method=cg --set solver.max_iterations=1 --set solver.dump_to=dumps";
    REQUIRE(solve(scratch, "A.txt", "--set problem.mirror=false " + failing).status == 1);
    CHECK(solve(scratch, "dumps/system-1/solve.yaml").status == 1);
}

TEST_CASE("the summary and the report say where b came from") {
    const test::Scratch scratch;
    scratch.write("A.txt", "1 1 2\n2 2 4\n");
    scratch.write("b.txt", "1\n2\n");
    CHECK_CONTAINS(solve(scratch, "A.txt").out, "\nb         all ones\n");
    CHECK_CONTAINS(solve(scratch, "A.txt", "--json").out, "b is all ones");
    CHECK_CONTAINS(solve(scratch, "A.txt", "--rhs b.txt").out, "\nb         from b.txt\n");
}

TEST_CASE("a complex right-hand side makes the system complex") {
    const test::Scratch scratch;
    scratch.write("A.mtx", "%%MatrixMarket matrix array real general\n2 2\n2\n0\n1\n4\n");
    scratch.write("b.mtx", "%%MatrixMarket matrix array complex general\n2 1\n2 1\n0 4\n");
    REQUIRE(solve(scratch, "A.mtx", "--rhs b.mtx -o x.mtx --set problem.mirror=false").status == 0);
    const auto x = vector_in<ComplexDouble>(scratch.path("x.mtx"));
    CHECK(std::abs(x.at(0) - 1.0) + std::abs(x.at(1) - ComplexDouble(0, 1)) < 1e-7);
}

TEST_CASE("the complex example finds its known solution") {
    const test::Scratch scratch;
    REQUIRE(solve(scratch, source("configs/complex.yaml"), "-o x.mtx").status == 0);
    const auto x = vector_in<ComplexDouble>(scratch.path("x.mtx"));
    REQUIRE(x.size() == 8);
    for (const ComplexDouble value : x) CHECK(std::abs(value - 1.0) < 1e-6);
}

TEST_CASE("several right-hand sides are solved together, and each is reported") {
    const test::Scratch scratch;
    const std::string header = "%%MatrixMarket matrix array real general\n";
    scratch.write("A.mtx", header + "2 2\n2\n1\n1\n3\n");
    scratch.write("b.mtx", header + "2 3\n3\n4\n4\n7\n1\n-2\n");
    scratch.write("guess.mtx", header + "2 3\n1\n1\n0\n0\n0\n0\n");  // the first is the solution
    const std::string arguments =
        "--rhs b.mtx -o x.mtx --set problem.initial_guess=guess.mtx --set output.history=h.csv --json";

    const Outcome solved = solve(scratch, "A.mtx", arguments);
    REQUIRE(solved.status == 0);
    CHECK(test::contents_of(scratch.path("x.mtx")).starts_with(header + "2 3\n"));
    const std::vector<double> x = vector_in(scratch.path("x.mtx"));
    const std::vector<double> expected{1, 1, 1, 2, 1, -1};
    for (std::size_t i = 0; i < expected.size(); ++i) CHECK(std::abs(x.at(i) - expected[i]) < 1e-7);
    CHECK_CONTAINS(test::contents_of(scratch.path("h.csv")), "relative_residual_2,relative_residual_3\n0,0,1,1\n1,,");

    const Outcome stopped = solve(scratch, "A.mtx", arguments + " --set solver.max_iterations=1");
    CHECK(stopped.status == 1);
    CHECK_CONTAINS(stopped.err, "right-hand side 2: ");
    const Json report = Json::parse(stopped.out);
    CHECK(report["status"].get<std::string>() == "iteration_limit");
    CHECK(report["right_hand_sides"].size() == 3);
    CHECK(report["right_hand_sides"][0]["status"].get<std::string>() == "converged");
}

TEST_CASE("the report has the known spectrum of the 1D Laplacian") {
    const Outcome outcome = solve(test::Scratch(), source("configs/preconditioners/none.yaml"),
                                  "--set problem.grid.dimensions=1 --set problem.grid.points=21 --json");
    REQUIRE(outcome.status == 0);
    const Json spectrum = Json::parse(outcome.out).at("spectrum");
    const double half_width = 2 * std::cos(std::numbers::pi / 22);
    CHECK(std::abs(spectrum.at("smallest_eigenvalue").get<double>() - (2 - half_width)) < 1e-4);
    CHECK(std::abs(spectrum.at("largest_eigenvalue").get<double>() - (2 + half_width)) < 1e-2);
}

TEST_CASE("a mesh is inspected, and the system on it is written out and solved from the files") {
    const test::Scratch scratch;
    const Json mesh =
        Json::parse(run_program(scratch, "inspect --json " + source("configs/data/bracket.msh").string()).out);
    CHECK(std::abs(mesh.at("measure").get<double>() - 0.0054 - 0.015 * 0.015 * (1 - std::numbers::pi / 4)) < 1e-6);
    CHECK(mesh.at("groups").at(0).at("name").get<std::string>() == "ceiling");

    const fs::path config = source("configs/equations/heat.yaml");
    REQUIRE(run_program(scratch, fmt::format("convert '{}' A.mtx --write-rhs b.mtx", config.string())).status == 0);
    REQUIRE(solve(scratch, "A.mtx", "--rhs b.mtx -o x.mtx").status == 0);
    REQUIRE(solve(scratch, config, "-o u.mtx").status == 0);
    CHECK(vector_in(scratch.path("x.mtx")) == vector_in(scratch.path("u.mtx")));
}

TEST_CASE("a solve that falls short exits with 1 and still writes its iterate") {
    const test::Scratch scratch;
    const Outcome outcome =
        solve(scratch, source("configs/methods/cg.yaml"), "--set solver.max_iterations=3 -o x.mtx --json");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "not solved: ");
    CHECK(Json::parse(outcome.out)["status"].get<std::string>() == "iteration_limit");
    CHECK(vector_in(scratch.path("x.mtx")).size() == 4096);
}

TEST_CASE("bad input exits with 2, names the cause and writes nothing") {
    const test::Scratch scratch;
    const std::string header = "%%MatrixMarket matrix coordinate real general\n";
    scratch.write("A.mtx", header + "2 2 2\n1 1 1\n2 2 1\n");
    scratch.write("short.mtx", header + "2 2 2\n1 1 1.0000000\n");
    scratch.write("malformed.mtx", header + "2 2 2\n1 1 1\n2 two 1\n");
    scratch.write("wide.mtx", header + "2 3 1\n1 1 1\n");
    scratch.write("nan.mtx", header + "2 2 1\n1 1 nan\n");
    scratch.write("b3.mtx", header + "3 1 1\n1 1 1\n");
    scratch.write("run.yaml", "problem:\n  matrix: A.mtx\nsolver:\n  method: gmers\n");
    const auto files = scratch.file_count();
    const std::vector<std::pair<std::string, std::string>> cases{
        {"missing.mtx", "missing.mtx: cannot read it: No such file"},
        {"missing.yaml", "missing.yaml: cannot read it"},
        {".", "Is a directory"},
        {"short.mtx", "ends after 1 of the 2 entries"},
        {"malformed.mtx", "malformed.mtx:4:"},
        {"wide.mtx", "must be square"},
        {"nan.mtx", "nan.mtx:3: the value \"nan\" is not a finite number"},
        {"A.mtx --rhs b3.mtx", "sizes differ"},
        {"A.mtx --rhs wide.mtx --set problem.initial_guess=A.mtx", "the right-hand side has 3"},
        {"A.mtx --set problem.initial_guess=b3.mtx", "sizes differ"},
        {"run.yaml", "run.yaml:4: solver.method takes"},
        {"A.mtx --set solver.rtol", "KEY=VALUE"},
        {"A.mtx --set output.report=nowhere/r.json", "there is no folder"},
        {"A.mtx --frobnicate", "--frobnicate"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = run_program(scratch, "solve --set device=cpu -o x.mtx " + arguments);
        INFO(arguments);
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, cause);
        CHECK(outcome.out.empty());
        CHECK(scratch.file_count() == files);
    }
}

TEST_CASE("convert writes the format of the name, and a solution follows its name too") {
    const test::Scratch scratch;
    const std::string matrix = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 0.1\n2 1 0\n2 2 4\n";
    scratch.write("A.mtx", matrix);
    scratch.write("run.yaml", "problem.matrix: A.mtx");
    for (const char* step : {"run.yaml A.npz", "A.npz A.petsc", "A.petsc again.mtx"}) {
        CHECK(run_program(scratch, std::string("convert ") + step).status == 0);
    }
    CHECK(test::contents_of(scratch.path("again.mtx")) == matrix);
    CHECK(solve(scratch, "A.npz", "-o x.npy").status == 0);
    CHECK(test::contents_of(scratch.path("x.npy")).starts_with("\x93NUMPY"));
    CHECK(std::abs(vector_in(scratch.path("x.npy")).at(1) - 0.25) < 1e-7);

    const auto files = scratch.file_count();
    for (const char* step : {"A.mtx A.xls", "A.mtx A.mtx", "run.yaml A.mtx", "missing.mtx B.mtx"}) {
        CHECK(run_program(scratch, std::string("convert ") + step).status == 2);
    }
    CHECK(scratch.file_count() == files);
}

TEST_CASE("a signal ends a solve with its iterate, and a read with nothing") {
    const std::string signal = GENERATE("INT", "TERM");
    const test::Scratch scratch;
    const auto interrupted = [&](const std::string& arguments, double seconds) {
        return run_program(scratch, "solve --set device=cpu -o x.npy " + arguments,
                           fmt::format("timeout --preserve-status -k 20 -s {} {}", signal, seconds));
    };
    REQUIRE(mkfifo(scratch.path("silent").c_str(), 0600) == 0);
    // A busy machine may need longer to get as far.
    Outcome outcome{};
    for (double wait = 0.2; wait < 20 && outcome.err.empty(); wait *= 2) outcome = interrupted("silent", wait);
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "nothing was written");
    CHECK(scratch.file_count() == 1);

    scratch.write("slow.yaml",
                  "problem: {equation: poisson, grid: {dimensions: 1, points: 2e5}}\n"
                  "solver: {method: cg, max_iterations: 1e6}\npreconditioner.type: none\n");
    for (double wait = 0.3; wait < 20 && outcome.out.empty(); wait *= 2)
        outcome = interrupted("slow.yaml --json", wait);
    CHECK(outcome.status == 1);
    CHECK(Json::parse(outcome.out)["status"] == "cancelled");
    CHECK(vector_in(scratch.path("x.npy")).size() == 200'000);
}

TEST_CASE("a GPU that is not there exits with 3") {
    const std::string device = Context::gpu_count() == 0 ? "cuda" : "cuda:99";
    const Outcome outcome = solve(test::Scratch(), source("configs/methods/cg.yaml"), "--set device=" + device);
    CHECK(outcome.status == 3);
    CHECK_CONTAINS(outcome.err, "GPU");
}

TEST_CASE("ELL padding beyond memory is refused") {
    constexpr int size = 600'000;  // one full row pads it to 4 TB
    std::string matrix =
        fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n1 1 1\n", size, 2 * size - 1);
    for (int i = 2; i <= size; ++i) matrix += fmt::format("1 {0} 1\n{0} {0} 2\n", i);
    const test::Scratch scratch;
    const Outcome outcome =
        solve(scratch, scratch.write("A.mtx", matrix), "--set storage.format=ell --set problem.mirror=false");
    CHECK(outcome.status == 3);
    CHECK_CONTAINS(outcome.err, "ELL");
}

TEST_CASE("docs/options.md is what `krylite options --markdown` prints") {
    const test::Scratch scratch;
    CHECK(run_program(scratch, "options --markdown").out == test::contents_of(source("docs/options.md")));
    CHECK_CONTAINS(run_program(scratch, "options").out, "solver.rtol = ");
}

}  // namespace
}  // namespace krylite
