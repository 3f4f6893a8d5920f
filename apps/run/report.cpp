#include "apps/run/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "api/schema.hpp"
#include "core/text.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::app {
namespace {

using Json = nlohmann::ordered_json;

Json typed_value(const Option& option, const Options& options) {
    std::string text = option.text(options);
    if (text.empty()) return nullptr;
    if (names_a_file(option, text)) return std::filesystem::absolute(text).string();
    if (option.kind == Option::Kind::boolean && (text == "true" || text == "false")) return option.flag(options);
    if (!parse_number(text) || takes_formulas(option)) return text;
    if (option.kind == Option::Kind::real) return option.real(options);
    return option.integer(options);
}

Json config_json(const Options& options) {
    Json config;
    const auto entry = [&](std::string_view key) -> Json& {
        Json* place = &config;
        for (const std::string_view part : split(key, ".")) place = &(*place)[std::string(part)];
        return *place;
    };
    for (const Option& option : schema()) {
        if (!has_name(option) && option.kind != Option::Kind::part) entry(option.key) = typed_value(option, options);
    }
    // Keys with a group's name, and those of parts, are listed only where they are set.
    for (const auto& [key, value] : options.values()) {
        Option option = option_named(key);
        option.key = key;
        entry(key) = typed_value(option, options);
    }
    return config;
}

Json result_json(const Result& result) {
    return {{"status", name_of(result.status)},          {"message", result.message},
            {"iterations", result.iterations},           {"relative_residual", result.relative_residual},
            {"estimated_error", result.estimated_error}, {"inconsistency", result.inconsistency}};
}

}  // namespace

Result Report::overall() const {
    Result all;
    all.estimated_error = 0;
    for (std::size_t column = 0; column < results.size(); ++column) {
        const Result& one = results[column];
        if (all && !one) {
            all.status = one.status;
            all.message =
                results.size() == 1 ? one.message : fmt::format("right-hand side {}: {}", column + 1, one.message);
        }
        all.iterations = std::max(all.iterations, one.iterations);
        all.estimated_error = std::max(all.estimated_error, one.estimated_error);
        all.inconsistency = std::max(all.inconsistency, one.inconsistency);
        if (one.relative_residual > all.relative_residual || std::isnan(one.relative_residual))
            all.relative_residual = one.relative_residual;
    }
    return all;
}

std::string report_json(const Report& report) {
    Json json = result_json(report.overall());
    json["right_hand_sides"] = Json::array();
    for (const Result& result : report.results) json["right_hand_sides"].push_back(result_json(result));
    if (report.spectrum) {
        json["spectrum"] = {{"smallest_eigenvalue", report.spectrum->smallest_eigenvalue},
                            {"largest_eigenvalue", report.spectrum->largest_eigenvalue},
                            {"condition_number", report.spectrum->condition_number}};
    }
    if (report.errors) json["errors"] = {{"l2", report.errors->l2}, {"max", report.errors->max}};
    if (report.mesh_width) json["mesh_width"] = *report.mesh_width;
    json["ranks"] = report.ranks;
    json["rows"] = report.rows;
    json["nonzeros"] = report.nonzeros;
    json["seconds"]["read"] = report.seconds.read;
    json["seconds"]["setup"] = report.seconds.setup;
    json["seconds"]["solve"] = report.seconds.solve;
    json["peak_bytes"] = report.peak_bytes;
    json["hardware"] = report.hardware;
    json["notes"] = report.notes;
    json["tree"] = report.tree;
    json["config"] = config_json(report.config);
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string mesh_json(const problems::Mesh& mesh) {
    Json json{{"dimensions", mesh.dimensions},
              {"nodes", mesh.nodes()},
              {"cells", mesh.cells()},
              {"measure", mesh.measure()},
              {"mesh_width", mesh.longest_edge()}};
    for (const std::array<double, 3>& corner : mesh.bounds()) json["bounds"].push_back(corner);
    json["groups"] = Json::array();
    for (const problems::Group& group : mesh.groups) {
        json["groups"].push_back({{"name", group.name},
                                  {"number", group.number},
                                  {"dimensions", group.dimensions},
                                  {"elements", group.members.size()},
                                  {"measure", mesh.measure(group)}});
    }
    json["notes"] = mesh.notes;
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string history_csv(const std::vector<Result>& results) {
    std::string text = "iteration";
    std::size_t lines = 0;
    for (std::size_t column = 0; column < results.size(); ++column) {
        text += results.size() == 1 ? ",relative_residual" : fmt::format(",relative_residual_{}", column + 1);
        lines = std::max(lines, results[column].history.size());
    }
    text += '\n';
    for (std::size_t i = 0; i < lines; ++i) {
        text += std::to_string(i);
        for (const Result& result : results)
            text += i < result.history.size() ? fmt::format(",{}", result.history[i]) : ",";
        text += '\n';
    }
    return text;
}

}  // namespace krylite::app
