#include "io/matrix/fortran_fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::io {
namespace {

std::optional<int> take_integer(std::string_view& text) {
    int number = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{}) return std::nullopt;
    text.remove_prefix(stop - text.data());
    return number;
}

bool take(std::string_view& text, std::string_view any_of) {
    if (text.empty() || any_of.find(text.front()) == std::string_view::npos) return false;
    text.remove_prefix(1);
    return true;
}

std::optional<FortranFormat> parse_format(std::string_view text) {
    FortranFormat format;
    std::optional<int> repeat = take_integer(text);
    if (take(text, "p")) {
        format.is_scaled = repeat != 0;
        take(text, ",");
        repeat = take_integer(text);
    }
    const bool is_integer = take(text, "i");
    if (!is_integer && !take(text, "edfg")) return std::nullopt;
    take(text, "sn");
    const int width = take_integer(text).value_or(0);
    if (take(text, ".")) format.has_decimals = take_integer(text) != 0 && !is_integer;
    if (take(text, "e")) take_integer(text);
    if (!text.empty() || width < 1 || repeat.value_or(1) < 1) return std::nullopt;
    format.per_line = repeat.value_or(1);
    format.width = width;
    return format;
}

}  // namespace

std::vector<FortranFormat> FortranFormat::list(std::string_view line, const LineReader& lines) {
    std::string plain = lower_case(line);
    std::erase_if(plain, [](char c) { return c == ' ' || c == '\t'; });
    std::vector<FortranFormat> formats;
    for (const std::string_view text : split(plain, "()")) {
        const std::optional<FortranFormat> format = parse_format(text);
        if (!format) throw lines.error("expected formats like (16I5) or (1P,4E20.12), but found " + in_quotes(line));
        formats.push_back(*format);
    }
    return formats;
}

void FortranFields::cut_columns(std::string_view line, std::size_t expected) {
    constexpr std::size_t card_columns = 72;  // a punched card may be numbered after these
    if (format_.per_line * format_.width <= card_columns) line = line.substr(0, card_columns);
    fields_.clear();
    for (; fields_.size() < expected; line.remove_prefix(std::min(line.size(), format_.width))) {
        const std::string_view field = trimmed(line.substr(0, format_.width));
        if (field.empty()) break;
        fields_.push_back(field);
    }
    if (fields_.size() == expected && trimmed(line).empty()) return;
    throw lines_.error(fmt::format("by the header this line has {} {} of {} characters each, but it has {}", expected,
                                   what_, format_.width, fields_.size() < expected ? "fewer" : "more"));
}

std::string_view FortranFields::next() {
    const std::size_t place = taken_ % format_.per_line;
    if (place == 0) {
        const std::optional<std::string_view> line = lines_.next();
        if (!line) throw lines_.error(fmt::format("the file ends after {} of its {} {}", taken_, count_, what_));
        // Programs in other languages, SciPy among them, keep the count on a line but not always the width.
        const std::size_t expected = std::min(format_.per_line, count_ - taken_);
        fields_ = split(*line, " \t");
        const auto is_too_wide = [&](std::string_view word) { return word.size() > format_.width; };
        const bool numbers_touch =
            line->size() == expected * format_.width && std::ranges::any_of(fields_, is_too_wide);
        if (fields_.size() != expected || numbers_touch) cut_columns(*line, expected);
    }
    ++taken_;
    return fields_[place];
}

std::int64_t FortranFields::integer(std::int64_t least, std::int64_t greatest) {
    const std::string_view field = next();
    const std::optional<double> number = parse_number(field);
    if (!number || *number != std::floor(*number) || *number < static_cast<double>(least) ||
        *number > static_cast<double>(greatest)) {
        throw lines_.error(fmt::format("among the {}, {} is not a whole number from {} to {}", what_, in_quotes(field),
                                       least, greatest));
    }
    return static_cast<std::int64_t>(*number);
}

double FortranFields::real() {
    const std::string_view field = next();
    number_ = field;
    // Fortran drops the letter before an exponent of three digits, and old compilers leave a blank for its plus sign.
    const std::size_t letter = number_.find_first_of("eEdD");
    const std::size_t sign = number_.find_first_of("+-", 1);
    const bool has_letter = letter != std::string::npos;
    if (!has_letter && sign != std::string::npos) number_.insert(sign, 1, 'e');
    if (has_letter && number_[letter + 1] == ' ') number_[letter + 1] = '+';
    const double value = lines_.value(number_);

    const bool implies_point = format_.has_decimals && field.find('.') == std::string_view::npos;
    const bool implies_scale = format_.is_scaled && !has_letter && sign == std::string::npos;
    if (value != 0 && (implies_point || implies_scale)) {
        throw lines_.error(
            fmt::format("the value {} is ambiguous: in this format, Fortran rescales a number that has no {}",
                        in_quotes(field), implies_point ? "decimal point" : "exponent"));
    }
    return value;
}

}  // namespace krylite::io
