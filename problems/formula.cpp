#include "problems/formula.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/module.hpp"
#include "core/text.hpp"
#include "problems/expression.hpp"

namespace krylite::problems {
namespace {

constexpr std::size_t most_parts = 9;

std::vector<std::string_view> split_outside_brackets(std::string_view text) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (text[i] == ',' && depth == 0)) {
            parts.push_back(trimmed(text.substr(start, i - start)));
            start = i + 1;
        } else if (text[i] == '(' || text[i] == ')') {
            depth += text[i] == '(' ? 1 : -1;
        }
    }
    return parts;
}

/// As 1,200 or 12,000,000 with a comma for the `separator`.
bool is_in_thousands(std::string_view digits, std::string_view separator) {
    const std::vector<std::string_view> groups = split(digits, separator);
    if (groups.size() < 2 || groups[0].size() > 3 || groups[0].starts_with('0')) return false;
    return std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) { return group.size() == 3; });
}

/// Whether digits, points and commas spell one number somewhere in the world, as 0,5 and 1,200.5 and 1.200,5 do.
bool may_be_one_number(std::string_view digits) {
    const std::vector<std::string_view> parts = split(digits, ",");
    if (parts.size() < 2) return false;
    const auto has_point = [](std::string_view part) { return part.find('.') != std::string_view::npos; };
    if (parts.size() == 2 && !has_point(parts[1]) && (!has_point(parts[0]) || is_in_thousands(parts[0], ".")))
        return true;
    return std::none_of(parts.begin(), parts.end() - 1, has_point) &&
           is_in_thousands(digits.substr(0, digits.find('.')), ",");
}

/// The first digits whose commas would cut the list, but may as well belong to one number. Empty if there are none.
std::string_view ambiguous_number(std::string_view text) {
    int depth = 0;
    for (std::size_t start = 0; start < text.size(); ++start) {
        if (text[start] == '(') ++depth;
        if (text[start] == ')') --depth;
        if (depth != 0 || text[start] < '0' || text[start] > '9') continue;
        const std::string_view digits = text.substr(start, text.find_first_not_of("0123456789.,", start) - start);
        const std::string before = lower_case(text.substr(0, start).substr(start - std::min<std::size_t>(start, 2)));
        const bool starts_late = before.ends_with('.') || before.ends_with('e') || before == "e-" || before == "e+";
        if (!starts_late && may_be_one_number(digits)) return digits;
        start += digits.size() - 1;
    }
    return {};
}

/// muParser would read "a < x < b" as "(a < x) < b", which compares b with 0 or 1.
bool chains_comparisons(std::string_view text) {
    std::vector<bool> has_compared{false};  // outside all brackets, and in each that is open
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '(') {
            has_compared.push_back(false);
        } else if (text[i] == ')' && has_compared.size() > 1) {
            has_compared.pop_back();
        } else if (std::string_view("&|?:,").find(text[i]) != std::string_view::npos) {
            has_compared.back() = false;
        } else if (std::string_view("<>!=").find(text[i]) != std::string_view::npos) {
            if (has_compared.back()) return true;
            has_compared.back() = true;
            if (text.substr(i + 1, 1) == "=") ++i;
        }
    }
    return false;
}

/// muParser would let "x = 1 ? 2 : 3" change x.
bool assigns(std::string_view text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (std::string_view("<>!=").find(text[i]) != std::string_view::npos && text.substr(i + 1, 1) == "=") {
            ++i;
        } else if (text[i] == '=') {
            return true;
        }
    }
    return false;
}

/// With Python's powers, and on one line.
std::string plain_spelling(std::string_view text) {
    std::string plain;
    for (const char c : text) {
        if (c == '*' && plain.ends_with('*')) {
            plain.back() = '^';
        } else {
            plain += c == '\n' || c == '\r' || c == '\t' ? ' ' : c;
        }
    }
    return plain;
}

std::unique_ptr<Expression> new_expression() {
    static const auto make = reinterpret_cast<decltype(&krylite_new_expression)>(
        module_symbol("libkrylite_formula.so", "krylite_new_expression"));
    return std::unique_ptr<Expression>(make());
}

}  // namespace

Formula::Formula(std::string_view key, std::string_view text) : key_(key) {
    text = trimmed(text);
    if (text.empty()) return;
    if (text.starts_with('[') && text.ends_with(']')) {
        text = text.substr(1, text.size() - 2);
    } else if (const std::string_view number = ambiguous_number(text); !number.empty()) {
        throw bad_input(
            "{}: write {} with a decimal point and no comma if it is one number, or with a space after each comma if "
            "it is a list",
            key, in_quotes(number));
    }
    const std::vector<std::string_view> texts = split_outside_brackets(text);
    if (texts.size() > most_parts) throw bad_input("{}: a list may have at most {} formulas", key, most_parts);
    for (const std::string_view part : texts) parts_.push_back(parsed(part));
    varies_ = std::ranges::any_of(parts_, &Part::varies);
}

Formula::Part Formula::parsed(std::string_view text) const {
    const auto refusal = [&](std::string_view cause) {
        return bad_input("{}: cannot read the formula {}: {}", key_, in_quotes(text), cause);
    };
    if (assigns(text)) throw refusal("write only its right-hand side, and compare with ==");
    if (std::ranges::any_of(text, [](unsigned char c) { return c == 0 || c == '"' || c > 126; }))
        throw refusal("write it in plain ASCII, with no quotes inside");
    Part part{plain_spelling(text)};
    const std::unique_ptr<Expression> trial = new_expression();
    if (const std::optional<Expression::SyntaxError> error = trial->parse(part.text)) {
        if (!error->unknown_name) throw refusal(printable(error->message));
        throw refusal(
            fmt::format("{} is unknown; the variables are x, y and z", in_quotes(trimmed(*error->unknown_name))));
    }
    part.value = trial->value_at({});
    part.varies = trial->varies();
    if (chains_comparisons(part.text))
        throw refusal("comparisons cannot be chained; join them with &&, as in a < x && x < b");
    if (!part.varies && !std::isfinite(part.value)) throw refusal("its value is not finite");
    return part;
}

bool Formula::is_zero() const {
    return !varies_ && std::ranges::all_of(parts_, [](const Part& part) { return part.value == 0; });
}

std::string Formula::text() const {
    std::string all;
    for (const Part& part : parts_) all.append(all.empty() ? "" : ", ").append(part.text);
    return all;
}

double Formula::evaluate(const Point& at, const Part& part) const {
    std::shared_ptr<Expression>& own = part.own.parser;
    if (!own) {
        own = new_expression();
        own->parse(part.text);  // the constructor has checked it
    }
    const double value = own->value_at(at);
    if (!std::isfinite(value)) throw wrong_value(at, value, "finite");
    return value;
}

Error Formula::wrong_value(const Point& at, double value, std::string_view expected) const {
    return bad_input("{} must be {}, but is {:g}{}", key_, expected, value, varies_ ? " at " + text_of(at) : "");
}

}  // namespace krylite::problems
