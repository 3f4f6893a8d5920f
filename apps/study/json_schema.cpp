#include "apps/study/json_schema.hpp"

#include <nlohmann/json.hpp>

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

}  // namespace

std::string json_schema() {
    Json definitions;
    for (const Option& option : schema()) {
        const std::string name = "value." + std::string(option.key);
        definitions[name] = value_schema(option);
        add_key(definitions, "config", option.key, reference(name));
        add_key(definitions, "axes", option.key, list_of(reference(name)));
    }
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
