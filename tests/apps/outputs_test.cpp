// Outputs hold what their names promise, and nothing that the program prints.
#include <nlohmann/json.hpp>

#include "tests/apps/program.hpp"
#include "tests/support/catch.hpp"

namespace krylite {
namespace {

class Folder : public test::Scratch {
public:
    Folder() { write("run.yaml", "device: cpu\nproblem: {equation: poisson, source: 1, grid: {points: 3}}\n"); }

    /// The `redirections` apply to the program alone.
    [[nodiscard]] test::Outcome run(const std::string& arguments, const std::string& redirections = "") const {
        return test::run_program(*this, arguments, fmt::format(R"(sh -c '"$0" "$@" {}')", redirections));
    }
    [[nodiscard]] std::string read(std::string_view name) const { return test::contents_of(path(name)); }
};

TEST_CASE("an output has standard output to itself") {
    const Folder folder;
    REQUIRE(folder.run("solve run.yaml -o x.mtx --set output.history=h.csv").status == 0);
    std::filesystem::create_symlink("/dev/stdout", folder.path("link"));
    for (const std::string name : {"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"}) {
        INFO(name);
        const test::Outcome outcome = folder.run("solve run.yaml -o " + name);
        CHECK(outcome.out == folder.read("x.mtx"));
        CHECK_CONTAINS(outcome.err, "converged after");
    }
    CHECK(folder.run("solve run.yaml -o /dev/stdout", "2>&1 | cat").out == folder.read("x.mtx"));
    CHECK(folder.run("solve run.yaml --set output.history=/dev/stdout").out == folder.read("h.csv"));
    CHECK(nlohmann::json::accept(folder.run("solve run.yaml --json --set output.report=/dev/stdout").out));
    CHECK(folder.run("inspect run.yaml --picture /dev/stdout").out.ends_with("</svg>\n"));
    CHECK_CONTAINS(folder.run("solve run.yaml --json -o /dev/stdout").err, "--json also writes");
    CHECK_CONTAINS(folder.run("solve run.yaml -o /dev/stdout --set output.history=/dev/fd/1", "| cat").err, "mix with");

    folder.write("log", "earlier\n");
    CHECK(folder.run("solve run.yaml -o /dev/fd/3", "3>>log").status == 0);
    CHECK(folder.read("log") == "earlier\n" + folder.read("x.mtx"));
}

TEST_CASE("closed standard streams spoil no output") {
    const Folder folder;
    CHECK_CONTAINS(folder.run("convert run.yaml A.mtx").err, "note: ");
    for (const char* closed : {"2>&-", "<&- >&- 2>&-"}) {
        CHECK(folder.run("convert run.yaml B.mtx", closed).status == 0);
        CHECK(folder.read("B.mtx") == folder.read("A.mtx"));
    }
    CHECK(folder.run("solve run.yaml --set solver.max_iterations=0", "2>&-").status == 1);
    CHECK(folder.run("solve run.yaml -o /dev/stdout", ">&-").status == 2);
    CHECK(folder.run("solve run.yaml", ">&-").status == 3);
}

TEST_CASE("an output is what its name says, or is refused") {
    const Folder folder;
    for (const char* setting : {"solution=u.xdmf", "solution=u.vtk", "solution=x.CSV.gz", "solution=x.mtx.lz4",
                                "history=h.json", "report=r.html"}) {
        const test::Outcome outcome = folder.run(fmt::format("solve run.yaml --set output.{}", setting));
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, "cannot be written in the format");
    }
    CHECK(folder.run("inspect run.yaml --picture A.png").status == 2);
    CHECK(folder.file_count() == 1);

    const auto unpacked = [&](const char* key, const char* name) {
        REQUIRE(folder.run(fmt::format("solve run.yaml --set output.{}={}.gz", key, name)).status == 0);
        REQUIRE(std::system(fmt::format("gzip -d '{}.gz'", folder.path(name)).c_str()) == 0);
        return folder.read(name);
    };
    CHECK(unpacked("solution", "u.vtu").ends_with("</UnstructuredGrid>\n</VTKFile>\n"));
    CHECK(unpacked("solution", "u.vti").ends_with("</ImageData>\n</VTKFile>\n"));
    CHECK(unpacked("solution", "x.out").starts_with("%%MatrixMarket"));
    CHECK(unpacked("history", "h.csv").starts_with("iteration,"));
    CHECK(nlohmann::json::accept(unpacked("report", "r.json")));
}

}  // namespace
}  // namespace krylite
