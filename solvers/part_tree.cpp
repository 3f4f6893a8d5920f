#include "solvers/part_tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sparse/formats/plan.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

bool declares(const OptionTable& table, std::string_view key) {
    return std::ranges::count(table, key, &Option::key) > 0;
}

/// Such as " omega=1 ordering=natural".
std::string settings_text(const OptionTable& table, const Scope& scope) {
    std::string text;
    for (const Option& option : table) {
        if (option.kind != Option::Kind::part && !option.is_auto(scope))
            text += fmt::format(" {}={}", option.key, option.text(scope));
    }
    return text;
}

/// `prefix` ends in a dot.
Scope scope_at(const Options& options, std::string_view prefix) {
    return Scope(options).child(prefix.substr(0, prefix.size() - 1));
}

bool is_changed(const Option& option, const Scope& scope) {
    if (option.kind != Option::Kind::real) return !option.is(scope, option.default_value);
    return option.real(scope, -1) != option.real(Options{}, -1);
}

}  // namespace

std::string tree_of(const BuiltSolver& built) {
    const Options resolved = Option::settle(built.settings.options, built.log.choices);
    std::string tree = fmt::format("{}{}{}\n", method_option.word_for(built.settings.method_type),
                                   settings_text(built.settings.method.options, solver_scope(resolved)),
                                   built.settings.in_single ? " in single precision" : "");
    // A prefix sorts before all that extend it, so each part comes right after its ancestors.
    std::vector<std::string_view> ancestors;
    for (const auto& [prefix, type] : built.log.parts) {
        while (!ancestors.empty() && !prefix.starts_with(ancestors.back())) ancestors.pop_back();
        const std::size_t start = ancestors.empty() ? 0 : ancestors.back().size();
        ancestors.push_back(prefix);
        tree +=
            fmt::format("{:{}}{}: {}{}\n", "", 2 * ancestors.size(), prefix.substr(start, prefix.size() - start - 1),
                        type_option.word_for(type), settings_text(kind_of(type).options, scope_at(resolved, prefix)));
    }
    return tree;
}

std::vector<std::string> notes_on_unread_keys(const Options& asked,
                                              const std::map<std::string, Block<double>, std::less<>>& tables,
                                              const BuiltSolver& built) {
    std::vector<std::string> notes;
    const auto note = [&](std::string_view key, std::string_view reason) {
        notes.push_back(fmt::format("{} has no effect: {}", key, reason));
    };
    const auto note_unless_read = [&](const Option& option, const Scope& scope, bool is_read, std::string_view reader) {
        if (!is_read && is_changed(option, scope))
            note(scope.key(option.key), fmt::format("{} does not read it", reader));
    };

    const std::string_view method = method_option.word_for(built.settings.method_type);
    for (const Option& option : method_option_table()) {
        const bool is_read = option.key == method_option.key || declares(built.settings.method.options, option.key);
        note_unless_read(option, solver_scope(asked), is_read, method);
    }
    const Options::Values& stored = built.storage.choices;
    const auto format = stored.find(storage_option::format.key);
    for (const Option& option : storage_option_table())
        note_unless_read(option, asked, stored.contains(option.key),
                         format != stored.end() ? format->second : "an operator");

    const OptionTable all = preconditioner_option_table();
    const std::string root = preconditioner_scope(asked).prefix();
    for (const auto& [key, value] : asked.values()) {
        const std::string prefix = key.substr(0, key.rfind('.') + 1);
        const auto option = std::ranges::find(all, key.substr(prefix.size()), &Option::key);
        if (!key.starts_with(root) || option == all.end()) continue;
        const Scope scope = scope_at(asked, prefix);
        if (const auto part = built.log.parts.find(prefix); part != built.log.parts.end()) {
            const bool is_read = option->key == type_option.key || declares(kind_of(part->second).options, option->key);
            note_unless_read(*option, scope, is_read, type_option.word_for(part->second));
        } else if (is_changed(*option, scope)) {
            note(key, "no such part was built");
        }
    }
    for (const auto& table : tables) {
        const auto reads = [&](const auto& part) { return declares(kind_of(part.second).data, table.first); };
        if (std::ranges::none_of(built.log.parts, reads)) note(table.first, "no part that was built reads it");
    }
    return notes;
}

}  // namespace krylite::KRYLITE_DEVICE
