// What each kind of option accepts.
#include <algorithm>
#include <cmath>
#include <limits>

#include "api/schema.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "problems/formula.hpp"

namespace krylite {
namespace {

using Kind = Option::Kind;

std::vector<std::string_view> words_of(const Option& option) {
    if (option.kind == Kind::device) return {"auto", "cpu", "cuda"};
    if (option.kind == Kind::boolean) {
        std::vector<std::string_view> words = split(option.words, "|");
        words.insert(words.end(), {"true", "false"});
        return words;
    }
    std::vector<std::string_view> words = split(option.words, "|");
    std::erase(words, problems::formula_word);
    return words;
}

bool is_word_of(const Option& option, std::string_view value) {
    return std::ranges::count(words_of(option), value) > 0;
}

double highest(const Option& option) {
    return option.kind == Kind::integer ? std::min<double>(option.high, std::numeric_limits<int>::max()) : option.high;
}

std::optional<std::string> canonical_number(const Option& option, std::string_view value) {
    const std::optional<double> number = parse_number(value);
    if (!number || !(*number >= option.low && *number <= highest(option))) return std::nullopt;
    if (option.kind == Kind::real) return fmt::format("{}", *number + 0.0);
    if (*number != std::floor(*number)) return std::nullopt;
    return fmt::format("{}", static_cast<int>(*number));
}

std::optional<std::string> canonical_gpu(std::string_view word) {
    constexpr std::string_view prefix = "cuda:";
    if (!word.starts_with(prefix)) return std::nullopt;
    const Option ordinal{.key = "", .kind = Kind::integer, .default_value = "", .help = ""};
    const std::optional<std::string> number = canonical_number(ordinal, word.substr(prefix.size()));
    if (!number) return std::nullopt;
    return std::string(prefix) + *number;
}

std::string advice(const Option& option, std::string_view word) {
    const std::vector<std::string_view> words = words_of(option);
    const bool numeric = option.kind == Kind::integer || option.kind == Kind::real;
    if (numeric && word.find(',') != std::string_view::npos) return "; write it with a decimal point and no comma";
    if (words.empty() || word.empty() ||
        (numeric && (parse_number(word) || std::isdigit(static_cast<unsigned char>(word[0])) != 0)))
        return "";
    if (option.kind == Kind::device && word.starts_with("gpu")) return "; did you mean \"cuda\"?";
    const auto distance = [&](std::string_view candidate) { return spelling_distance(word, candidate); };
    return fmt::format("; did you mean \"{}\"?", std::ranges::min(words, {}, distance));
}

}  // namespace

bool takes_formulas(const Option& option) { return option.words.ends_with(problems::formula_word); }

std::string canonical_value(const Option& option, std::string_view value) {
    std::string word = lower_case(trimmed(value));
    if (is_word_of(option, word)) return word;
    std::optional<std::string> canonical;
    switch (option.kind) {
        case Kind::word:
            if (takes_formulas(option) && !word.empty()) canonical = problems::Formula(option.key, value).text();
            // A name keeps its case.
            if (is_word_of(option, "user:NAME") && word.starts_with("user:") && word.size() > 5)
                canonical = "user" + std::string(trimmed(value).substr(4));
            break;
        case Kind::integer:
        case Kind::real:
            canonical = canonical_number(option, word);
            break;
        case Kind::boolean:
            if (word == "yes" || word == "on" || word == "1") canonical = "true";
            if (word == "no" || word == "off" || word == "0") canonical = "false";
            break;
        case Kind::path:
            if (!word.empty() && value.find('\0') == std::string_view::npos) canonical = value;
            break;
        case Kind::device:
            canonical = canonical_gpu(word);
            break;
        case Kind::part:
            break;
    }
    if (canonical) return *canonical;
    throw bad_input("{} takes {}, not {}{}", option.key, accepted_values(option), in_quotes(value),
                    advice(option, word));
}

bool names_a_file(const Option& option, std::string_view value) {
    return option.kind == Kind::path && !value.empty() && !is_word_of(option, value);
}

std::string accepted_values(const Option& option) {
    if (option.kind == Kind::part) return "the keys of a preconditioner, under it";
    const bool bounded = highest(option) < std::numeric_limits<double>::max();
    const std::string range = fmt::format("a {}number from {} {}", option.kind == Kind::integer ? "whole " : "",
                                          option.low, bounded ? fmt::format("to {}", highest(option)) : "up");
    std::vector<std::string_view> choices = words_of(option);
    if (option.kind == Kind::device) choices.emplace_back("cuda:N");
    if (takes_formulas(option)) choices.emplace_back("numbers or formulas");
    if (option.kind == Kind::path) choices.emplace_back("a file");
    if (option.kind == Kind::integer || option.kind == Kind::real) choices.emplace_back(range);
    return one_of(choices);
}

}  // namespace krylite
