#include "core/option.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.hpp"

namespace krylite {

Scope Scope::child(std::string_view name) const {
    Scope inner = *this;
    inner.prefix_ = key(name) + '.';
    return inner;
}

std::vector<int> Scope::numbers_under(std::string_view name) const {
    const std::string start = key(name) + '.';
    std::set<int> numbers;
    for (const auto& [whole, value] : options_->values()) {
        if (!whole.starts_with(start)) continue;
        int number = 0;
        std::from_chars(whole.data() + start.size(), whole.data() + whole.size(), number);
        numbers.insert(number);
    }
    return {numbers.begin(), numbers.end()};
}

const std::string* Scope::find(std::string_view name) const {
    const Options::Values& values = options_->values();
    const auto found = prefix_.empty() ? values.find(name) : values.find(key(name));
    return found == values.end() ? nullptr : &found->second;
}

std::string Option::text(const Scope& scope) const {
    const std::string* value = scope.find(key);
    return value == nullptr ? std::string(default_value) : *value;
}

std::vector<std::string_view> Option::named_words() const {
    std::vector<std::string_view> named = split(words, "|");
    std::erase(named, "auto");
    return named;
}

int Option::number_of(std::string_view word) const {
    const std::vector<std::string_view> named = named_words();
    // "user:NAME" is a choice of "user".
    const auto found = std::ranges::find(named, word.substr(0, word.find(':')));
    return found == named.end() ? -1 : int(found - named.begin());
}

double Option::real(const Scope& scope, double otherwise) const {
    const std::string value = text(scope);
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
