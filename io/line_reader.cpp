#include "io/line_reader.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::io {
namespace {

std::size_t line_length(std::string_view text) { return std::ranges::find_if(text, ends_line) - text.begin(); }

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::optional<std::string_view> LineReader::next() {
    constexpr std::size_t usual_line = 65536;
    std::string_view line;
    while (line.empty()) {
        std::string_view ahead = file_.peek(usual_line);
        if (ahead.empty()) return std::nullopt;
        ++number_;
        if (line_length(ahead) + 1 >= ahead.size()) ahead = peek_lines(file_, number_);
        line = ahead.substr(0, line_length(ahead));
        file_.skip(std::min(line.size() + (ahead.substr(line.size()).starts_with("\r\n") ? 2 : 1), ahead.size()));
        line = without_byte_order_mark(line);
        line = line.substr(0, line.find_last_not_of(" \t") + 1);
    }
    return line;
}

Error LineReader::error(std::string_view cause) const { return bad_input("{}:{}: {}", file_.name(), number_, cause); }

double LineReader::value(std::string_view word) const {
    const std::optional<double> number = parse_number(word);
    if (!number || !std::isfinite(*number)) throw error("the value " + number_complaint(word));
    return *number;
}

std::int64_t LineReader::count(std::string_view word, std::string_view what, double most) const {
    const std::optional<double> number = parse_number(word);
    if (!number || !(*number >= 0) || *number != std::floor(*number)) {
        throw error(fmt::format("the number of {} must be a whole number, not {}", what, in_quotes(word)));
    }
    if (*number > most) throw error(fmt::format("{} {} are too many: the limit is {}", word, what, most));
    return static_cast<std::int64_t>(*number);
}

std::string_view peek_lines(InputFile& file, std::int64_t line) {
    const std::string_view text = file.peek(LineReader::longest_line);
    if (text.size() < LineReader::longest_line) return text;
    // A CR in the last place may be half of a CRLF.
    const std::size_t last_end = text.find_last_of("\r\n", text.size() - (text.back() == '\r' ? 2 : 1));
    if (last_end != std::string_view::npos) return text.substr(0, last_end + 1);
    throw bad_input("{}:{}: the line is longer than {}", file.name(), line, byte_text(LineReader::longest_line));
}

}  // namespace krylite::io
