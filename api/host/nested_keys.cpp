#include "api/nested_keys.hpp"

#include <fmt/core.h>

#include "api/schema.hpp"

namespace krylite {
namespace {

/// ".a" of ".a.b".
std::string_view first_step(std::string_view steps) { return steps.substr(0, steps.find('.', 1)); }

/// Whether a step such as ".12" is a whole number in its only spelling, and fits an int.
bool is_number(std::string_view step) {
    if (step.size() < 2 || step.size() > 10) return false;
    const std::string_view digits = step.substr(1);
    return digits.find_first_not_of("0123456789") == std::string_view::npos && (digits == "0" || digits[0] != '0');
}

/// The declaration whose name `steps` start with, or null.
const Option* first_part(std::string_view steps) {
    for (const Option& option : schema()) {
        if (option.kind == Option::Kind::part && part_name(option) == first_step(steps)) return &option;
    }
    return nullptr;
}

}  // namespace

std::optional<NestedKey> nested_key(std::string_view key) {
    if (first_step(key) != preconditioner_section) return std::nullopt;
    std::size_t end = preconditioner_section.size();
    int depth = 0;
    while (const Option* part = first_part(key.substr(end))) {
        std::size_t length = part_name(*part).size();
        if (is_numbered(*part)) {
            const std::string_view number = first_step(key.substr(end + length));
            if (!is_number(number)) break;
            length += number.size();
        }
        end += length;
        ++depth;
    }
    return NestedKey{key.substr(0, end), key.substr(end), depth};
}

bool serves_parts(std::string_view key) {
    return first_step(key) == preconditioner_section && key != "preconditioner.update";
}

std::string_view part_name(const Option& part) { return first_step(part.key.substr(preconditioner_section.size())); }

std::optional<std::string> nesting_fault(const NestedKey& key) {
    if (key.depth > deepest_part) return fmt::format("preconditioners may be nested at most {} deep", deepest_part);
    if (key.depth > 0 && !serves_parts(key.declared()))
        return fmt::format("{} holds for the whole preconditioner, and not for one part", key.declared());
    if (const Option* part = first_part(key.rest); part != nullptr && key.rest != part_name(*part)) {
        return fmt::format(
            "{0}{1} is followed by a whole number from 0 with no sign or leading zero, as in {0}{1}.0.type", key.scope,
            part_name(*part));
    }
    return std::nullopt;
}

}  // namespace krylite
