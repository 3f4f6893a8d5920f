#include "io/yaml_quotes.hpp"

#include <fmt/core.h>
#include <yaml-cpp/exceptions.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/line_reader.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view from(std::string_view text, std::size_t place) { return text.substr(std::min(place, text.size())); }

std::string_view without_anchor_and_tag(std::string_view node) {
    while (node.starts_with('&') || node.starts_with('!'))
        node = from(node, node.find_first_not_of(blanks, node.find_first_of(blanks)));
    return node;
}

bool closes(std::string_view text, char quote) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool is_escape = quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''";
        if (is_escape) {
            ++at;
        } else if (text[at] == quote) {
            return true;
        }
    }
    return false;
}

bool is_key_or_comment(std::string_view line) {
    const std::vector<std::string_view> words = split(line, blanks);
    return !words.empty() && (words[0].ends_with(':') || words[0].starts_with('#') || words[0] == "-");
}

}  // namespace

QuoteCheck::QuoteCheck(std::string_view text) : lines_(1) {
    const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
    // Without its zero bytes, UTF-16 has the punctuation where yaml-cpp's marks put it.
    for (const char c : is_utf16 ? text.substr(2) : without_byte_order_mark(text)) {
        if (c == '\n') {
            lines_.emplace_back();
        } else if (c != '\0') {
            lines_.back() += c;
        }
    }
}

void QuoteCheck::check(const YAML::Mark& mark) const {
    const auto first = static_cast<std::size_t>(mark.line);
    if (first >= lines_.size()) return;
    const std::string_view scalar = without_anchor_and_tag(from(lines_[first], mark.column));
    if (!scalar.starts_with('"') && !scalar.starts_with('\'')) return;
    const char quote = scalar.front();
    if (closes(scalar.substr(1), quote)) return;
    const std::size_t indent = lines_[first].find_first_not_of(blanks);
    for (std::size_t next = first + 1; next < lines_.size(); ++next) {
        const std::string& line = lines_[next];
        if (line.find_first_not_of(blanks) <= indent && is_key_or_comment(line)) break;
        if (closes(line, quote)) return;
    }
    throw YAML::ParserException(mark, fmt::format("the quote ({}) that opens on this line is not closed", quote));
}

}  // namespace krylite::io
