#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace krylite {

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    std::size_t start = text.find_first_not_of(separators);
    while (start != std::string_view::npos) {
        const std::size_t stop = text.find_first_of(separators, start);
        parts.push_back(text.substr(start, stop - start));
        start = text.find_first_not_of(separators, stop);
    }
    return parts;
}

std::string one_of(const std::vector<std::string_view>& choices) {
    std::string text;
    for (std::size_t i = 0; i < choices.size(); ++i) {
        if (i > 0) text += i + 1 < choices.size() ? ", " : " or ";
        text += choices[i];
    }
    return text;
}

std::string printable(std::string_view text) {
    std::string shown(text);
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
    return shown;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    std::array<char, 400> plain;  // room for the largest double written without an exponent
    if (text.size() > plain.size()) return std::nullopt;
    const char* end = std::ranges::transform(text, plain.data(), [](char c) {
                          return c == 'D' || c == 'd' || c == 'E' ? 'e' : c;
                      }).out;
    double value = 0;
    const auto [stop, error] = std::from_chars(plain.data(), end, value);
    if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
    if (error == std::errc::result_out_of_range) {
        const bool underflow = std::string_view(plain.data(), end).find("e-") != std::string_view::npos;
        return underflow ? 0 : std::numeric_limits<double>::infinity();
    }
    return value;
}

std::string number_complaint(std::string_view text) {
    if (parse_number(text)) return fmt::format("{} is not a finite number", in_quotes(text));
    const bool has_comma = text.find(',') != std::string_view::npos;
    return fmt::format("{} is not a number{}", in_quotes(text),
                       has_comma ? "; write it with a decimal point and no comma" : "");
}

double spelling_distance(std::string_view a, std::string_view b) {
    constexpr std::size_t longest = 100;
    a = a.substr(0, longest);
    b = b.substr(0, longest);
    std::vector edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            std::size_t& best = edits[i][j];
            best = i + j;
            if (i == 0 || j == 0) continue;
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            best = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = std::min(best, edits[i - 2][j - 2] + 1);
            }
        }
    }
    return static_cast<double>(edits.back().back()) /
           static_cast<double>(std::max({a.size(), b.size(), std::size_t{1}}));
}

}  // namespace krylite
