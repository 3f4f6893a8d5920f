#include "core/option.hpp"

#include <charconv>

namespace krylite {

std::string Option::text(const Options& options) const {
    const auto found = options.values().find(key);
    return found == options.values().end() ? std::string(default_value) : found->second;
}

double Option::real(const Options& options, double otherwise) const {
    const std::string value = text(options);
    std::from_chars(value.data(), value.data() + value.size(), otherwise);
    return otherwise;
}

Options Option::settle(Options options, const Options::Values& choices) {
    for (const auto& [key, choice] : choices) {
        std::string& value = options.values_.try_emplace(key, choice).first->second;
        if (value == "auto") value = choice;
    }
    return options;
}

}  // namespace krylite
