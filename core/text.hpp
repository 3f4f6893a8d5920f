// Words and numbers as people and other programs write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace krylite {

/// ASCII only, so that the locale makes no difference.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

/// The non-empty parts between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// "a, b or c".
std::string one_of(const std::vector<std::string_view>& choices);

/// With no control characters.
std::string printable(std::string_view text);

/// Someone's text in quotes for a message: shortened, and with no control characters.
std::string in_quotes(std::string_view text);

/// The whole of `text` as a number, which may have a plus sign or a Fortran D exponent, and may be NaN or infinite.
std::optional<double> parse_number(std::string_view text);

/// Why `text` is no finite number.
std::string number_complaint(std::string_view text);

/// The share of letters that must be changed, added, dropped or swapped to turn one word into the other.
double spelling_distance(std::string_view a, std::string_view b);

}  // namespace krylite
