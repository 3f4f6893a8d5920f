#include "apps/study/records.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::study {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json outcome_json(const StudyRow& row) {
    return {{"status", row.status},     {"message", row.message}, {"measures", row.measures}, {"config", row.config},
            {"hardware", row.hardware}, {"notes", row.notes},     {"curves", row.curves}};
}

}  // namespace

std::string results_json(const Findings& findings) {
    Json json{{"title", findings.plan.title},
              {"version", KRYLITE_VERSION},
              {"study", findings.plan.text},
              {"overrides", findings.overrides},
              {"planned", findings.plan.cases.size()},
              {"figures", Json::array()},
              {"rows", Json::array()}};
    for (const Figure& figure : findings.figures) {
        Json exponents = Json::object();
        for (const auto& [series, exponent] : figure.exponents) exponents[series] = exponent;
        json["figures"].push_back({{"name", figure.name},
                                   {"part", figure.part},
                                   {"caption", trimmed(figure.caption)},
                                   {"exponents", exponents}});
    }
    for (const StudyRow& row : findings.rows) {
        Json entry{{"part", row.part}, {"choices", Json::object()}, {"reused", row.reused}};
        for (const auto& [axis, value] : row.choices) entry["choices"][axis] = value;
        entry.update(outcome_json(row));
        json["rows"].push_back(std::move(entry));
    }
    return text_of(json);
}

std::vector<std::string> figures_listed_in(const std::filesystem::path& file) try {
    std::vector<std::string> names;
    const Json json = Json::parse(std::ifstream(file));
    for (const Json& figure : json.at("figures")) names.push_back(figure.at("name"));
    return names;
} catch (const Json::exception&) {
    return {};
}

std::string saved_row(const StudyRow& row, const std::string& fingerprint) {
    Json json = outcome_json(row);
    json["fingerprint"] = fingerprint;
    return text_of(json);
}

std::optional<StudyRow> restore_row(StudyRow blank, const std::filesystem::path& file,
                                    const std::string& fingerprint) try {
    const Json json = Json::parse(std::ifstream(file));
    if (json.at("fingerprint") != as_unicode(fingerprint)) return std::nullopt;
    json.at("status").get_to(blank.status);
    json.at("message").get_to(blank.message);
    json.at("measures").get_to(blank.measures);
    json.at("config").get_to(blank.config);
    json.at("hardware").get_to(blank.hardware);
    json.at("notes").get_to(blank.notes);
    json.at("curves").get_to(blank.curves);
    blank.reused = true;
    return blank;
} catch (const Json::exception&) {
    return std::nullopt;
}

std::vector<std::span<const StudyRow>> parts_of(const std::vector<StudyRow>& rows) {
    std::vector<std::span<const StudyRow>> parts;
    for (auto first = rows.begin(); first != rows.end(); first += std::ssize(parts.back())) {
        parts.emplace_back(first,
                           std::find_if(first, rows.end(), [&](const auto& row) { return row.part != first->part; }));
    }
    return parts;
}

std::string label_of(const StudyRow& row) {
    std::string label = row.part;
    for (const auto& [axis, value] : row.choices) {
        if (!label.empty()) label += ", ";
        const bool speaks_for_itself = !parse_number(value) && value != "true" && value != "false" && value != "auto";
        if (!speaks_for_itself && axis != variant_axis) label += axis.substr(axis.rfind('.') + 1) + ' ';
        label += value;
    }
    return label;
}

std::string measure_text(std::string_view measure, double value) {
    if (measure.ends_with("bytes")) return byte_text(value);
    if (measure.ends_with("seconds")) {
        if (value < 0.9995e-3) return fmt::format("{:.3g} µs", value * 1e6);
        return value < 0.9995 ? fmt::format("{:.3g} ms", value * 1e3) : fmt::format("{:.2f} s", value);
    }
    return value >= 100 && value < 1e12 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string as_unicode(std::string_view text) { return Json::parse(text_of(text)); }

std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes) return std::string(text);
    // The end is kept too, where the names of files differ.
    const auto letter_start = [&](std::size_t at) {
        while (at > 0 && (text[at] & 0xC0) == 0x80) --at;
        return at;
    };
    return fmt::format("{}…{}", text.substr(0, letter_start(bytes / 2)),
                       text.substr(letter_start(text.size() - bytes / 2)));
}

}  // namespace krylite::study
