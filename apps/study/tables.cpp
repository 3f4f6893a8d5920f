#include "apps/study/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/text.hpp"

namespace krylite::study {
namespace {

using Rows = std::span<const StudyRow>;

constexpr std::array measure_order{
    "rows",          "nonzeros",      "iterations",      "relative_residual", "estimated_error", "setup_seconds",
    "solve_seconds", "total_seconds", "product_seconds", "matrix_bytes",      "padding",         "imbalance",
    "mesh_width",    "l2_error",      "max_error",       "condition_number",  "peak_bytes"};
constexpr std::array resolved_keys{"solver.method", "preconditioner.type", "storage.format", "storage.kernel",
                                   "device"};

constexpr std::string_view style = R"(
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #222; background: white; max-width: 1500px;
       margin: 0 auto; padding: 8px 24px 48px; overflow-wrap: anywhere }
h2 { margin-top: 36px; border-bottom: 1px solid #ccc }
.figures { display: grid; gap: 16px; grid-template-columns: repeat(auto-fill, minmax(min(560px, 100%), 1fr)) }
figure { margin: 0; break-inside: avoid }
svg { max-width: 100%; height: auto }
figcaption { color: #555; font-size: 13px; padding: 0 16px }
.table { overflow-x: auto; margin: 20px 0 }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: 3px 9px; text-align: right; border-bottom: 1px solid #e3e3e3 }
td { white-space: nowrap }
th { vertical-align: bottom }
.failed { color: #b3261e }
pre { background: #f5f5f5; padding: 12px; overflow-x: auto; font-size: 13px }
summary { cursor: pointer }
)";

/// What any of the rows has, in the order of the tables.
struct Columns {
    std::vector<std::string> axes, measures;

    explicit Columns(Rows rows) {
        for (const StudyRow& row : rows) {
            for (const auto& choice : row.choices) {
                if (std::ranges::count(axes, choice.first) == 0) axes.push_back(choice.first);
            }
        }
        for (const char* name : measure_order) {
            if (std::ranges::any_of(rows, [&](const StudyRow& row) { return row.measures.contains(name); }))
                measures.emplace_back(name);
        }
    }
};

template <class Pairs>
std::string value_in(const Pairs& pairs, std::string_view key) {
    const auto found = std::ranges::find_if(pairs, [&](const auto& pair) { return pair.first == key; });
    return found == pairs.end() ? "" : found->second;
}

/// A spreadsheet takes a cell that starts with = + - or @ as a formula, quoted or not, unless an apostrophe leads.
std::string csv_cell(std::string_view text) {
    std::string cell = printable(as_unicode(text));
    if (std::isfinite(parse_number(cell).value_or(NAN))) return cell;
    if (trimmed(cell).find_first_of("=+-@") == 0) cell.insert(0, "'");
    if (cell.find_first_of(",;\"") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

std::string element(std::string_view tag, std::string_view text) {
    return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string html_table(Rows rows) {
    const Columns columns(rows);
    std::string html = "<div class='table'><table>\n<tr>";
    for (const std::string& axis : columns.axes) html += element("th", axis);
    html += "<th>status</th>";
    for (std::string measure : columns.measures) {
        std::ranges::replace(measure, '_', ' ');
        html += element("th", measure);
    }
    html += "</tr>\n";
    for (const StudyRow& row : rows) {
        html += row ? "<tr>" : "<tr class='failed'>";
        for (const std::string& axis : columns.axes) html += element("td", value_in(row.choices, axis));
        html += element("td", row.status);
        for (const std::string& name : columns.measures)
            html += element("td", row.measures.contains(name) ? measure_text(name, row.measures.at(name)) : "");
        html += "</tr>\n";
    }
    return html + "</table></div>\n";
}

/// Each failure and note once, with the runs that it concerns.
std::string html_remarks(Rows rows) {
    std::string html;
    std::map<std::string, std::vector<std::string>> runs_of_note;
    for (const StudyRow& row : rows) {
        const std::string label = label_of({.choices = row.choices});
        if (!row) html += fmt::format("<li class='failed'>{}: {}</li>\n", element("b", label), escaped(row.message));
        for (const std::string& note : row.notes) runs_of_note[note].push_back(label);
    }
    for (const auto& [note, runs] : runs_of_note) {
        const std::string others = runs.size() > 1 ? fmt::format(" and {} more", runs.size() - 1) : "";
        html += fmt::format("<li>{}{}: {}</li>\n", element("b", runs.front()), others, escaped(note));
    }
    return html.empty() ? "" : "<ul>\n" + html + "</ul>\n";
}

std::string html_part(Rows rows, const std::vector<Figure>& figures) {
    const std::string& part = rows.front().part;
    std::string html = element("h2", part.empty() ? "Results" : part) + "\n<div class='figures'>\n";
    for (const Figure& figure : figures) {
        if (figure.part == part)
            html += fmt::format("<figure>{}{}</figure>\n", figure.svg, element("figcaption", figure.caption));
    }
    return html + "</div>\n" + html_table(rows) + html_remarks(rows);
}

/// As a configuration that `krylite solve` runs.
std::string yaml_of(const Options::Values& values) {
    std::string text;
    for (const auto& [key, value] : values) {
        const bool is_plain = !value.empty() && value.find_first_of(":#'\"[]{},*&!|>%@`") == std::string::npos;
        std::string quoted = "'";
        for (const char c : value) quoted.append(c == '\'' ? 2 : 1, c);
        text += fmt::format("{}: {}\n", key, is_plain ? value : quoted + "'");
    }
    return text;
}

std::string html_origin(const Findings& findings) {
    std::string html = "<h2>The study file</h2>\n" + element("pre", findings.plan.text);
    if (!findings.overrides.empty()) html += "<p>Set on top of it:</p>" + element("pre", yaml_of(findings.overrides));
    html += "\n<h2>The configuration of each run</h2>\n";
    for (const StudyRow& row : findings.rows) {
        const std::string label = label_of(row);
        html += fmt::format("<details>{}{}</details>\n", element("summary", label.empty() ? "the one run" : label),
                            element("pre", yaml_of(row.config)));
    }
    return html;
}

std::string html_summary(const Findings& findings) {
    const auto& rows = findings.rows;
    std::set<std::string> machines;
    for (const StudyRow& row : rows) machines.insert(row.hardware);
    machines.erase("");
    const int repeats = findings.plan.procedure.repeats;
    std::string text = fmt::format(
        "Krylite {} on {}. {} of {} runs succeeded. {}", KRYLITE_VERSION, one_of({machines.begin(), machines.end()}),
        std::ranges::count_if(rows, &StudyRow::operator bool), findings.plan.cases.size(),
        repeats > 0 ? fmt::format("Times are medians of warm repeats, {} for each run.", repeats)
                    : "Times are of cold runs.");
    if (findings.plan.procedure.times_products) text += " That of a product is the median of up to 100 samples.";
    if (rows.size() == findings.plan.cases.size()) return element("p", text);
    return element("p", text) + fmt::format("<p class='failed'>Interrupted after {} runs.</p>", rows.size());
}

}  // namespace

std::string results_csv(const std::vector<StudyRow>& rows) {
    const Columns columns(rows);
    const bool has_parts = !rows.empty() && !rows.front().part.empty();
    std::string csv = has_parts ? "part," : "";
    for (const std::string& axis : columns.axes) csv += csv_cell(axis) + ',';
    csv += "status,";
    for (const std::string& measure : columns.measures) csv += measure + ',';
    csv += "method,preconditioner,format,kernel,ran_on,message\n";
    for (const StudyRow& row : rows) {
        if (has_parts) csv += csv_cell(row.part) + ',';
        for (const std::string& axis : columns.axes) csv += csv_cell(value_in(row.choices, axis)) + ',';
        csv += row.status + ',';
        for (const std::string& name : columns.measures)
            csv += row.measures.contains(name) ? fmt::format("{},", row.measures.at(name)) : ",";
        for (const char* key : resolved_keys) csv += csv_cell(value_in(row.config, key)) + ',';
        csv += csv_cell(row.message) + '\n';
    }
    return csv;
}

std::string report_html(const Findings& findings) {
    std::string html = fmt::format(
        "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>\n{}\n<style>{}</style>\n</head>\n"
        "<body>\n{}\n{}\n",
        element("title", findings.plan.title), style, element("h1", findings.plan.title), html_summary(findings));
    for (const Rows part : parts_of(findings.rows)) html += html_part(part, findings.figures);
    return html + html_origin(findings) + "</body>\n</html>\n";
}

}  // namespace krylite::study
