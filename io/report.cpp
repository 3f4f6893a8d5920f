#include "io/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/schema.hpp"
#include "io/text.hpp"

namespace krylite::io {
namespace {

using Json = nlohmann::ordered_json;

Json typed_value(const Option& option, const Options& options) {
    std::string text = option.text(options);
    if (text.empty()) return nullptr;
    if (names_a_file(option, text)) return std::filesystem::absolute(text).string();
    if (option.kind == Option::Kind::boolean && (text == "true" || text == "false")) return option.flag(options);
    if (!parse_number(text)) return text;
    if (option.kind == Option::Kind::real) return option.real(options);
    return option.integer(options);
}

Json config_json(const Options& options) {
    Json config;
    for (const Option& option : schema()) {
        Json* place = &config;
        for (const std::string_view part : split(option.key, ".")) place = &(*place)[std::string(part)];
        *place = typed_value(option, options);
    }
    return config;
}

}  // namespace

std::string report_json(const Report& report) {
    Json json;
    json["status"] = name_of(report.result.status);
    json["message"] = report.result.message;
    json["iterations"] = report.result.iterations;
    json["relative_residual"] = report.result.relative_residual;
    json["rows"] = report.rows;
    json["nonzeros"] = report.nonzeros;
    json["seconds"]["read"] = report.seconds.read;
    json["seconds"]["setup"] = report.seconds.setup;
    json["seconds"]["solve"] = report.seconds.solve;
    json["peak_bytes"] = report.peak_bytes;
    json["hardware"] = report.hardware;
    json["notes"] = report.notes;
    json["config"] = config_json(report.config);
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string history_csv(const Result& result) {
    std::string text = "iteration,relative_residual\n";
    for (std::size_t i = 0; i < result.history.size(); ++i) text += fmt::format("{},{}\n", i, result.history[i]);
    return text;
}

}  // namespace krylite::io
