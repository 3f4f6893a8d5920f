#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/apps/program.hpp"
#include "tests/support/catch.hpp"

namespace krylite::test {
namespace {

using Json = nlohmann::json;

Json report(const Scratch& folder, const std::string& arguments) {
    const Outcome outcome = run_program(folder, fmt::format("{} --json --set device={}", arguments, device()));
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return Json::parse(outcome.out);
}

Json first_with(const Json& rows, const char* field, const Json& value) {
    const auto found = std::ranges::find_if(rows, [&](const Json& row) { return row.at(field) == value; });
    REQUIRE(bool(found != rows.end()));
    return *found;
}

/// One full row above a diagonal.
std::string arrow(int size) {
    std::string text =
        fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n1 1 1\n", size, 2 * size - 1);
    for (int i = 2; i <= size; ++i) text += fmt::format("1 {0} 1\n{0} {0} 2\n", i);
    return text;
}

TEST_CASE("inspect describes a matrix, and sizes a vast layout without building it") {
    const Scratch scratch;
    scratch.write("A.mtx", arrow(100'000));
    const Json found = report(scratch, "inspect A.mtx --picture A.svg");
    CHECK(found["nonzeros"].get<int>() == 199'999);
    CHECK(found["bandwidth"]["upper"].get<int>() == 99'999);
    CHECK(first_with(found["formats"], "format", "ell")["bytes"].get<double>() == 12e10);
    CHECK(first_with(found["formats"], "format", "dense")["bytes"].get<double>() == 8e10);
    CHECK_FALSE(first_with(found["formats"], "chosen", true)["reason"].get<std::string>().empty());
    CHECK(contents_of(scratch.path("A.svg")).starts_with("<svg"));
}

TEST_CASE("a picture may not replace the matrix") {
    const Scratch scratch;
    const std::string matrix = scratch.write("A.mtx", arrow(3));
    const Outcome outcome = run_program(scratch, "inspect A.mtx --picture ./A.mtx");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "--picture would replace the file being run");
    CHECK(contents_of(matrix) == arrow(3));
}

TEST_CASE("bench checks every layout, and marks the one that a solve takes") {
    const Scratch scratch;
    const std::string config =
        fmt::format("'{}'", source("configs/generators/long_tailed.yaml").string()) + " --set problem.random.rows=2000";
    const Json rows = report(scratch, "bench " + config);
    int chosen = 0, timed = 0;
    for (const Json& row : rows) {
        INFO(row.dump());
        chosen += int(row["chosen"].get<bool>());
        CHECK(row["ms"].is_null() == row["skipped"].is_string());
        if (row["ms"].is_null()) continue;
        ++timed;
        CHECK(row["correct"].get<bool>());
        CHECK(row["speed_up"].is_null() == (device() == "cpu"));
    }
    CHECK(chosen == 1);
    CHECK(timed >= 2);
    CHECK(first_with(rows, "chosen", true)["format"].dump() ==
          report(scratch, "solve " + config)["config"]["storage"]["format"].dump());
}

TEST_CASE("a named format narrows bench, and runs however large its padding") {
    const Scratch scratch;
    scratch.write("A.mtx", arrow(200));
    const Json rows = report(scratch, "bench A.mtx --set storage.format=ell");
    CHECK(first_with(rows, "format", "ell")["correct"].get<bool>());
    for (const Json& row : rows)
        CHECK(bool(row["format"] == "ell" || row["chosen"] == true || row["kernel"] == "cusparse"));
}

TEST_CASE("inspect and bench take rectangular, complex and empty matrices") {
    const Scratch scratch;
    const std::string body = GENERATE("complex general\n2 3 2\n1 3 1 2\n2 1 0 1\n", "real general\n2 3 0\n");
    scratch.write("A.mtx", "%%MatrixMarket matrix coordinate " + body);
    for (const std::string command : {"inspect", "bench"}) {
        const Outcome outcome = run_program(scratch, command + " A.mtx --set device=" + device());
        INFO(outcome.err);
        CHECK(outcome.status == 0);
        CHECK_CONTAINS(outcome.out, "2 x 3");
        CHECK_CONTAINS(outcome.out, "auto takes");
    }
}

}  // namespace
}  // namespace krylite::test
