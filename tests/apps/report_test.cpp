#include "apps/run/report.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"

namespace krylite {
namespace {

TEST_CASE("a report gives the first failure and the largest figures of its right-hand sides") {
    app::Report report;
    report.results = {{Status::converged, "", 9, 1e-9, {1}},
                      {Status::stagnated, "stuck", 2, 0.25, {1, 0.5, 0.25}},
                      {Status::diverged, "lost", 1, 4, {1, 4}}};
    const Result all = report.overall();
    CHECK(all.status == Status::stagnated);
    CHECK(all.message == "right-hand side 2: stuck");
    CHECK(all.iterations == 9);
    CHECK(all.relative_residual == 4);
    CHECK_CONTAINS(app::history_csv(report.results), "\n1,,0.5,4\n2,,0.25,\n");
}

TEST_CASE("a report has a spectrum only if there is one, and stays JSON if that is infinite") {
    app::Report report;
    CHECK(!nlohmann::json::parse(app::report_json(report)).contains("spectrum"));
    report.spectrum = Spectrum{0, 2, std::numeric_limits<double>::infinity()};
    const nlohmann::json spectrum = nlohmann::json::parse(app::report_json(report)).at("spectrum");
    CHECK(spectrum.at("largest_eigenvalue").get<double>() == 2);
    CHECK(spectrum.at("condition_number").is_null());
}

}  // namespace
}  // namespace krylite
