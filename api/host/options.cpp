#include "krylite/options.hpp"

#include <fmt/core.h>

#include "api/schema.hpp"

namespace krylite {
namespace {

/// With any group's name in its key.
Option option_for(std::string_view key) {
    Option option = option_named(key);
    option.key = key;
    return option;
}

}  // namespace

Options::Options(std::initializer_list<std::pair<std::string_view, std::string_view>> settings) {
    for (const auto& [key, value] : settings) set(key, value);
}

Options& Options::set(std::string_view key, std::string_view value) {
    const Option option = option_for(key);
    if (value.empty() && option.default_value.empty()) {
        values_.erase(std::string(key));
    } else {
        values_.insert_or_assign(std::string(key), canonical_value(option, value));
    }
    return *this;
}

Options& Options::set(std::string_view key, double value) { return set(key, fmt::format("{}", value)); }

std::string Options::get(std::string_view key) const { return option_for(key).text(*this); }

}  // namespace krylite
