#include "api/schema.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "api/nested_keys.hpp"
#include "api/option_table.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite {
namespace {

/// What other solvers call our keys. These are only suggested, never accepted.
constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"solver.tolerance", "solver.rtol"},
    {"solver.tol", "solver.rtol"},
    {"solver.relative_tolerance", "solver.rtol"},
    {"solver.absolute_tolerance", "solver.atol"},
    {"solver.maxiter", "solver.max_iterations"},
    {"solver.max_it", "solver.max_iterations"},
    {"solver.type", "solver.method"},
    {"solver.preconditioner", "preconditioner.type"},
    {"preconditioner.name", "preconditioner.type"},
    {"problem.file", "problem.matrix"},
    {"problem.b", "problem.rhs"},
    {"problem.x0", "problem.initial_guess"},
    {"problem.youngs_modulus", "problem.young"},
    {"problem.conductivity", "problem.diffusivity"},
    {"problem.size", "problem.grid.points"},
});

constexpr std::string_view name_part = ".NAME.";

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }
std::string_view section_of(std::string_view key) { return key.substr(0, key.size() - last_part(key).size()); }

/// The last part counts most, so that a right name in the wrong section is found.
double key_distance(std::string_view typed, std::string_view key) {
    return spelling_distance(last_part(typed), last_part(key)) +
           0.3 * spelling_distance(section_of(typed), section_of(key));
}

/// The key, or with `holds_keys` the section, whose spelling is nearest. With `in_part`, only what a part takes.
std::string_view nearest_declared(const std::string& typed, bool holds_keys, bool in_part) {
    std::string_view nearest;
    double least = std::numeric_limits<double>::max();
    const auto consider = [&](std::string_view spelling, std::string_view meaning) {
        const double distance = key_distance(typed, lower_case(spelling));
        if (distance >= least || (in_part && !serves_parts(meaning))) return;
        least = distance;
        nearest = meaning;
    };
    for (const Option& option : schema()) {
        const std::string_view section = section_of(option.key);
        if (!holds_keys) consider(option.key, option.key);
        if (section.empty()) continue;
        const std::string_view section_name = section.substr(0, section.size() - 1);
        if (holds_keys) consider(section_name, section_name);
    }
    if (!holds_keys) {
        for (const auto& [spelling, meaning] : other_names) consider(spelling, meaning);
    }
    return nearest;
}

/// The key with a misspelt part put right, as in "preconditioner.smoothr.omega".
std::optional<std::string> with_nearest_part(const NestedKey& key) {
    const std::string_view typed = key.rest.substr(0, key.rest.find('.', 1));
    std::optional<std::string> nearest;
    double least = 0.4;
    for (const Option& option : schema()) {
        if (option.kind != Option::Kind::part) continue;
        const double distance = spelling_distance(lower_case(typed), part_name(option));
        if (distance >= least) continue;
        least = distance;
        nearest = fmt::format("{}{}{}", key.scope, part_name(option), key.rest.substr(typed.size()));
    }
    return nearest;
}

std::string suggestion_for(std::string_view key, bool holds_keys) {
    const std::optional<NestedKey> nested = nested_key(key);
    if (nested && (holds_keys || std::ranges::count(nested->rest, '.') > 1)) {
        if (const std::optional<std::string> mended = with_nearest_part(*nested)) return *mended;
    }
    const bool in_part = nested && nested->depth > 0;
    const std::string_view nearest = nearest_declared(lower_case(generic_key(key)), holds_keys, in_part);
    if (!in_part) return std::string(nearest);
    return fmt::format("{}{}", nested->scope, nearest.substr(preconditioner_section.size()));
}

}  // namespace

const OptionTable& schema() {
    static const OptionTable all = [] {
        OptionTable table;
        for (const OptionTable& part : {problem_option_table(), solver_option_table(), output_option_table()}) {
            table.insert(table.end(), part.begin(), part.end());
        }
        return table;
    }();
    return all;
}

bool has_name(const Option& option) { return option.key.find(name_part) != std::string_view::npos; }

std::string generic_key(std::string_view key) {
    if (const std::optional<NestedKey> nested = nested_key(key))
        return nesting_fault(*nested) ? std::string(key) : nested->declared();
    for (const Option& option : schema()) {
        const std::size_t start = option.key.find(name_part) + 1;
        if (!has_name(option) || !key.starts_with(option.key.substr(0, start))) continue;
        const std::size_t end = std::min(key.find('.', start), key.size());
        if (end > start) return fmt::format("{}NAME{}", key.substr(0, start), key.substr(end));
    }
    return std::string(key);
}

bool is_section(std::string_view name) {
    const std::string prefix = generic_key(name) + '.';
    return std::ranges::any_of(schema(), [&](const Option& option) { return option.key.starts_with(prefix); });
}

Error unknown_key(std::string_view key, bool holds_keys) {
    const std::optional<NestedKey> nested = nested_key(key);
    if (const std::optional<std::string> fault = nested ? nesting_fault(*nested) : std::nullopt)
        return bad_input("unknown key {}; {}", in_quotes(key), *fault);
    return bad_input("unknown key {}; did you mean \"{}\"?", in_quotes(key), suggestion_for(key, holds_keys));
}

const Option* find_option(std::string_view key) {
    const auto found = std::ranges::find(schema(), generic_key(key), &Option::key);
    return found == schema().end() || found->kind == Option::Kind::part ? nullptr : &*found;
}

const Option& option_named(std::string_view key) {
    if (const Option* found = find_option(key)) return *found;
    if (!is_section(key)) throw unknown_key(key, false);
    if (const std::optional<NestedKey> nested = nested_key(key); nested && nested->depth > 0 && nested->rest.empty())
        throw bad_input("{0} is a part and takes no value; it has a preconditioner's keys, such as {0}.type", key);
    const std::string prefix = generic_key(key) + '.';
    std::string keys;
    for (const Option& option : schema()) {
        if (option.key.starts_with(prefix)) keys += fmt::format("{}{}", keys.empty() ? "" : ", ", option.key);
    }
    throw bad_input("{} is a section and takes no value; its keys are {}", in_quotes(key), keys);
}

}  // namespace krylite
