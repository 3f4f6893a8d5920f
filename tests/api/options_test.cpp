#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "api/schema.hpp"
#include "apps/run/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace krylite {
namespace {

std::string refusal_of(std::string_view key, std::string_view value) {
    return test::refusal([&] { Options().set(key, value); });
}

std::string yaml_refusal(std::string_view text) {
    return test::refusal([&] { Options::from_file(test::Scratch().write("run.yaml", text)); });
}

TEST_CASE("a quote that is left open is refused, and one that spans lines is not") {
    for (const char* text : {"output:\n  solution: \"x.mtx\nsolver:\n  rtol: 1e-12\n", "output:\n  solution: 'x.mtx\n",
                             "output:\n  solution: &x \"x.mtx\\\"\r\n", "output:\n  solution: 'it''s\n\n",
                             "output:\n  solution: 'x.mtx\nsolver.rtol: 1e-12  # the users'\n",
                             "output:\n  solution: \"x.mtx\n  history: h.csv\"\n", "output:\n  solution: \"x.mtx"}) {
        INFO(text);
        CHECK_CONTAINS(yaml_refusal(text), "run.yaml:2: ");
        CHECK_CONTAINS(yaml_refusal(text), "is not closed");
    }
    const test::Scratch scratch;
    const Options options = Options::from_file(
        scratch.write("run.yaml", "output:\n  solution: \"my\n    x.mtx\"\n  history: it's  # a 5\" pipe\n"));
    CHECK(options.get("output.solution") == scratch.path("my x.mtx"));
    CHECK(options.get("output.history") == scratch.path("it's"));
}

TEST_CASE("values are stored in one spelling") {
    const Options options{{"solver.method", " CG "},
                          {"solver.max_iterations", "1e4"},
                          {"solver.rtol", "+1.0D-6"},
                          {"device", "CUDA:01"},
                          {"problem.matrix", "My Matrix.mtx"}};
    CHECK(options.get("solver.method") == "cg");
    CHECK(options.get("solver.max_iterations") == "10000");
    CHECK(options.get("solver.rtol") == "1e-06");
    CHECK(options.get("device") == "cuda:1");
    CHECK(options.get("problem.matrix") == "My Matrix.mtx");
    CHECK(options.get("problem.rhs") == "ones");
    CHECK(Options().set("solver.restart", 50).get("solver.restart") == "50");
}

TEST_CASE("every key is declared once, with help, and takes its own default") {
    for (const Option& option : schema()) {
        INFO(option.key);
        CHECK(!option.help.empty());
        if (option.kind == Option::Kind::part) continue;
        CHECK(&option_named(option.key) == &option);
        CHECK_NOTHROW(Options().set(option.key, option.default_value));
    }
}

TEST_CASE("a wrong key or value names the nearest right one") {
    CHECK_CONTAINS(refusal_of("solver.tolerence", "1"), "did you mean \"solver.rtol\"");
    CHECK_CONTAINS(refusal_of("solver.format", "csr"), "did you mean \"storage.format\"");
    CHECK_CONTAINS(refusal_of("rtol", "1"), "did you mean \"solver.rtol\"");
    CHECK_CONTAINS(refusal_of("solver.max_iters", "1"), "did you mean \"solver.max_iterations\"");
    CHECK_CONTAINS(refusal_of("preconditioner", "ilu0"), "preconditioner.type");
    CHECK_CONTAINS(refusal_of("solver.method", "gmers"), "did you mean \"gmres\"");
    CHECK_CONTAINS(refusal_of("device", "gpu"), "did you mean \"cuda\"");
    CHECK_CONTAINS(refusal_of("solver.rtol", "0,001"), "decimal point");
    for (const char* value : {"nan", "inf", "-1", "", "1e-8x"}) {
        CHECK_CONTAINS(refusal_of("solver.rtol", value), "solver.rtol takes auto or a number");
    }
    for (const char* value : {"2.5", "1e12"}) CHECK_CONTAINS(refusal_of("solver.restart", value), "whole number");
}

TEST_CASE("YAML as people type it") {
    const test::Scratch scratch;
    const Options options =
        Options::from_file(scratch.write("run.yaml",
                                         "\xEF\xBB\xBF---\r\nproblem: {matrix: A.mtx, rhs: "
                                         "Row_Sums}\r\nstorage:\r\nsolver.rtol: '1e-3' # loose\r\n---\r\n"));
    CHECK(options.values() == Options::Values{{"problem.matrix", scratch.path("A.mtx")},
                                              {"problem.rhs", "row_sums"},
                                              {"solver.rtol", "0.001"}});
    CHECK(Options::from_file(scratch.write("cr.yaml", "# note\rdevice: cpu\r")).get("device") == "cpu");
}

TEST_CASE("bad YAML gives the line and the cause") {
    CHECK_CONTAINS(yaml_refusal("solver:\n  method: cg\n  tolerence: 1\n"), "run.yaml:3: unknown key");
    CHECK_CONTAINS(yaml_refusal("solvr:\n  rtol: 1\n"), "did you mean \"solver\"");
    CHECK_CONTAINS(yaml_refusal("solver:\n  rtol: 0.1\n  rtol: 0.2\n"), ":3: \"solver.rtol\" is repeated");
    CHECK_CONTAINS(yaml_refusal("solver:\n  rtol: 0.1\nsolver.rtol: 0.2\n"), "first given on line 2");
    CHECK_CONTAINS(yaml_refusal("solver:\n  rtol:\n"), ":2: solver.rtol takes");
    CHECK_CONTAINS(yaml_refusal("solver:\n  rtol: [1, 2]\n"), "takes one value");
    CHECK_CONTAINS(yaml_refusal("solver:\n  rtol:0.1\n"), "space after the colon");
    CHECK_CONTAINS(yaml_refusal("solver:\n\trtol: 0.1\n"), "tabs");
    CHECK_CONTAINS(yaml_refusal("device: cpu\n---\ndevice: cuda\n"), "one document");
    CHECK_CONTAINS(yaml_refusal(","), "cannot read this YAML");
    CHECK_CONTAINS(yaml_refusal("problem: &p\n  grid: *p\n"), "unknown key");
    CHECK_CONTAINS(yaml_refusal("solver: " + std::string(100, '[')), "nested more than 16");
    CHECK_CONTAINS(yaml_refusal(std::string(1'000'001, '#')), "at most 1 MB");
}

TEST_CASE("the configuration in a report is typed, and reads back as it is") {
    app::Report report;
    report.config = {{"problem.matrix", "a \"b\": #c.mtx"}, {"solver.rtol", "1.234567890123e-9"}};
    const auto config = nlohmann::json::parse(app::report_json(report)).at("config");
    CHECK(config["solver"]["rtol"].get<double>() == 1.234567890123e-9);
    CHECK(config["solver"]["restart"].is_number_integer());
    CHECK(config["problem"]["matrix"].get<std::string>() == std::filesystem::absolute("a \"b\": #c.mtx").string());

    report.config = Options::from_file(test::Scratch().write("again.json", config.dump(2)));
    CHECK(nlohmann::json::parse(app::report_json(report)).at("config").dump() == config.dump());
}

std::string nested(std::string_view step, int depth) {
    std::string key = "preconditioner";
    for (int level = 0; level < depth; ++level) key += step;
    return key;
}

TEST_CASE("a part takes a preconditioner's keys, apart from those of its parent") {
    const Options options{{"preconditioner.smoother.omega", "1.50"}, {"preconditioner.fields.10.coarse.type", "LU"}};
    CHECK(options.get("preconditioner.smoother.omega") == "1.5");
    CHECK(options.get("preconditioner.fields.10.coarse.type") == "lu");
    CHECK(options.get("preconditioner.omega") == Options().get("preconditioner.omega"));
    CHECK(options.get("preconditioner.coarse.omega") == Options().get("preconditioner.omega"));
    CHECK_CONTAINS(refusal_of("preconditioner.smoother.omega", "x"), "preconditioner.smoother.omega takes");
    CHECK_CONTAINS(refusal_of("preconditioner.smoother", "ssor"), "preconditioner.smoother.type");
    CHECK_CONTAINS(refusal_of("preconditioner.coarse.update", "keep"), "for the whole preconditioner");
    for (const char* number : {"N", "01", "-1", "+1", "", "1e1", "99999999999"})
        CHECK_CONTAINS(refusal_of("preconditioner.fields." + std::string(number) + ".type", "lu"),
                       "whole number from 0");
    CHECK_CONTAINS(refusal_of("preconditioner.fields.N", "lu"), "whole number from 0");
    CHECK_CONTAINS(refusal_of(nested(".coarse", 7) + ".type", "lu"), "at most 6 deep");
}

TEST_CASE("a wrong key in a part names the nearest right one in that part") {
    CHECK_CONTAINS(refusal_of("preconditioner.smoother.omgea", "1"), "mean \"preconditioner.smoother.omega\"");
    CHECK_CONTAINS(refusal_of("preconditioner.smoothr.omega", "1"), "mean \"preconditioner.smoother.omega\"");
    CHECK_CONTAINS(refusal_of("preconditioner.field.2.type", "lu"), "mean \"preconditioner.fields.2.type\"");
    CHECK_CONTAINS(refusal_of("preconditioner.fields.2.name", "lu"), "mean \"preconditioner.fields.2.type\"");
    CHECK_CONTAINS(refusal_of("preconditioner.amg.sweeps", "1"), "mean \"preconditioner.sweeps\"");
    CHECK_CONTAINS(yaml_refusal("preconditioner:\n  coarse:\n    smother: {type: ssor}\n"),
                   "mean \"preconditioner.coarse.smoother\"");
}

TEST_CASE("parts in YAML are nested or dotted, and aliases cannot make them loop or multiply") {
    const test::Scratch scratch;
    const Options options = Options::from_file(scratch.write(
        "run.yaml",
        "preconditioner:\n  fields:\n    0: &a {smoother: {omega: 1.2}}\n    1: *a\n  fields.2.type: lu\n"));
    CHECK(options.values() == Options::Values{{"preconditioner.fields.0.smoother.omega", "1.2"},
                                              {"preconditioner.fields.1.smoother.omega", "1.2"},
                                              {"preconditioner.fields.2.type", "lu"}});
    CHECK_CONTAINS(yaml_refusal("preconditioner: &p {smoother: *p, coarse: *p}\n"), "at most 6 deep");
    std::string part = "{type: lu}";
    for (int level = 0; level < 6; ++level) {
        part = fmt::format("{{fields: {{0: &p{} {}", level, part);
        for (int field = 1; field < 50; ++field) part += fmt::format(", {}: *p{}", field, level);
        part += "}}";
    }
    CHECK_CONTAINS(yaml_refusal("preconditioner: " + part), "at most 10000 keys");
}

TEST_CASE("a report lists the keys of parts where they are set, and the tree by lines") {
    app::Report report;
    report.tree = {"amg", "  ssor"};
    report.config = {{"preconditioner.fields.0.smoother.omega", "1.25"}, {nested(".fields.1", 6) + ".type", "lu"}};
    const auto json = nlohmann::json::parse(app::report_json(report));
    CHECK(json.at("tree").get<std::vector<std::string>>() == report.tree);
    const nlohmann::json& preconditioner = json.at("config").at("preconditioner");
    CHECK(preconditioner.at("fields").at("0").dump() == R"({"smoother":{"omega":1.25}})");
    CHECK(!preconditioner.contains("smoother"));
    const Options again = Options::from_file(test::Scratch().write("again.json", json.at("config").dump()));
    for (const auto& [key, value] : report.config.values()) CHECK(again.get(key) == value);
}

}  // namespace
}  // namespace krylite
