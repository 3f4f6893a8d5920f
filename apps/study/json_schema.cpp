#include "apps/study/json_schema.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/nested_keys.hpp"
#include "api/schema.hpp"
#include "apps/study/plan.hpp"
#include "core/text.hpp"
#include "problems/formula.hpp"

namespace krylite::study {
namespace {

using Json = nlohmann::json;
using Kind = Option::Kind;

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json of_type(const char* type) { return {{"type", type}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"minItems", 1}, {"items", item}}; }
Json any_of(const std::vector<Json>& forms) { return {{"anyOf", forms}}; }

Json typed(const Option& option, std::string_view word) {
    if (option.kind == Kind::boolean && (word == "true" || word == "false")) return word == "true";
    return parse_number(word) ? Json::parse(word) : Json(word);
}

Json value_schema(const Option& option) {
    std::vector<Json> forms;
    Json words = Json::array();
    for (const std::string_view word : split(option.kind == Kind::device ? "auto|cpu|cuda" : option.words, "|")) {
        if (word == "user:NAME") {
            forms.push_back({{"type", "string"}, {"pattern", "^user:."}});
        } else if (word != problems::formula_word) {
            words.push_back(typed(option, word));
        }
    }
    if (!words.empty()) forms.push_back({{"enum", words}});
    if (option.kind == Kind::device) forms.push_back({{"type", "string"}, {"pattern", "^cuda:[0-9]+$"}});
    if (option.kind == Kind::boolean) forms.push_back(of_type("boolean"));
    if (option.kind == Kind::path) forms.push_back(of_type("string"));
    if (option.kind == Kind::integer || option.kind == Kind::real) {
        Json& number = forms.emplace_back(of_type(option.kind == Kind::real ? "number" : "integer"));
        number["minimum"] = option.low;
        if (option.high < std::numeric_limits<double>::max()) number["maximum"] = option.high;
    }
    if (takes_formulas(option)) {
        const Json formula = any_of({of_type("number"), of_type("string")});
        forms.insert(forms.end(), {formula, list_of(formula)});
    }
    if (option.default_value.empty()) forms.push_back(of_type("null"));
    Json schema = any_of(forms);
    schema["description"] = option.help;
    if (!option.default_value.empty()) schema["default"] = typed(option, option.default_value);
    return schema;
}

/// Lets the section take `rest`, the end of a dotted key. A group's NAME may be any text without a dot.
void allow(Json& section, std::string_view rest, const Json& value) {
    section["type"] = Json::array({"object", "null"});
    section["additionalProperties"] = false;
    if (rest.find("NAME") == std::string_view::npos) {
        section["properties"][std::string(rest)] = value;
        return;
    }
    std::string pattern;
    for (const std::string_view part : split(rest, "."))
        pattern.append(pattern.empty() ? "^" : "\\.").append(part == "NAME" ? "[^.]+" : part);
    section["patternProperties"][pattern + '$'] = value;
}

/// Defines the section `root` and those under it, so that they take `key` with any mix of dots and nesting.
void add_key(Json& definitions, const std::string& root, std::string_view key, const Json& value) {
    const std::string path = root + '.' + std::string(key);
    for (std::size_t from = root.size(); from != std::string::npos; from = path.find('.', from + 1)) {
        Json& section = definitions[path.substr(0, from)];
        for (std::size_t to = path.find('.', from + 1); to != std::string::npos; to = path.find('.', to + 1))
            allow(section, path.substr(from + 1, to - from - 1), reference(path.substr(0, to)));
        allow(section, path.substr(from + 1), value);
    }
}

/// Defines the sections that refer to themselves: `root`.part, which holds a preconditioner's keys and further parts,
/// and `root`.numbered, which holds a part for each number. `values` go by their keys within a part.
void add_parts(Json& definitions, const std::string& root, const std::map<std::string, Json>& values) {
    const std::string number = "(0|[1-9][0-9]*)";
    const std::string part = root + ".part";
    const std::string numbered = root + ".numbered";
    std::map<std::string, Json> members = values;
    std::vector<std::string> steps;
    for (const Option& option : schema()) {
        if (option.kind != Kind::part) continue;
        const std::string name(part_name(option).substr(1));
        steps.push_back(is_numbered(option) ? fmt::format(R"({}\.{})", name, number) : name);
        if (!is_numbered(option)) continue;
        members[name] = reference(numbered);
        add_key(definitions, root, fmt::format("{}.{}", preconditioner_section, name), members[name]);
    }
    for (const auto& [key, value] : members) add_key(definitions, part, key, value);
    definitions[numbered] = {{"type", Json::array({"object", "null"})}, {"additionalProperties", false}};

    // From each section that leads to a part, one dotted key may go on through any number of further parts.
    const std::string step = fmt::format("({})", fmt::join(steps, "|"));
    const std::map<std::string, std::string> first_steps{{root, fmt::format(R"({}\.{})", preconditioner_section, step)},
                                                         {fmt::format("{}.{}", root, preconditioner_section), step},
                                                         {part, step},
                                                         {numbered, number}};
    for (const auto& [section, first_step] : first_steps) {
        Json& patterns = definitions[section]["patternProperties"];
        const std::string path = fmt::format(R"(^{}(\.{})*)", first_step, step);
        patterns[path + '$'] = reference(part);
        for (const auto& [key, value] : members) patterns[fmt::format(R"({}\.{}$)", path, key)] = value;
    }
}

}  // namespace

std::string json_schema() {
    Json definitions;
    std::map<std::string, Json> part_values;
    std::map<std::string, Json> part_axes;
    for (const Option& option : schema()) {
        if (option.kind == Kind::part) continue;
        const std::string name = "value." + std::string(option.key);
        definitions[name] = value_schema(option);
        add_key(definitions, "config", option.key, reference(name));
        add_key(definitions, "axes", option.key, list_of(reference(name)));
        if (!serves_parts(option.key)) continue;
        const std::string within(option.key.substr(preconditioner_section.size() + 1));
        part_values[within] = reference(name);
        part_axes[within] = list_of(reference(name));
    }
    add_parts(definitions, "config", part_values);
    add_parts(definitions, "axes", part_axes);
    Json study;
    allow(study, "title", {{"type", "string"}, {"description", "The heading of the report"}});
    for (const Option& option : study_option_table())
        allow(study, option.key.substr(option.key.find('.') + 1), value_schema(option));

    Json named = definitions["config"];
    allow(named, "name", any_of({of_type("string"), of_type("number")}));
    named["required"] = Json::array({"name"});
    definitions["variants"] = list_of(named);
    allow(definitions["axes"], "variants", reference("variants"));
    definitions["sweep"] = any_of({reference("axes"), reference("variants")});
    allow(named, "sweep", reference("sweep"));

    Json root = definitions["config"];
    allow(root, "study", study);
    allow(root, "sweep", reference("sweep"));
    allow(root, "parts", list_of(named));
    root["$schema"] = "http://json-schema.org/draft-07/schema#";
    root["title"] = "A Krylite configuration or study";
    root["definitions"] = definitions;
    return root.dump(1) + '\n';
}

}  // namespace krylite::study
