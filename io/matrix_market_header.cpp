#include "io/matrix_market_header.hpp"

#include <array>

#include "core/error.hpp"
#include "io/host_memory.hpp"
#include "io/matrix_market.hpp"
#include "io/text.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

class HeaderReader {
public:
    explicit HeaderReader(InputFile& file) : file_(file) {}

    MarketHeader read() {
        std::string line;
        while (trimmed(line).empty()) line = without_byte_order_mark(next_line());
        read_banner(lower_case(line));
        line.clear();
        while (trimmed(line).empty()) {
            line = next_line();
            line.resize(std::min(line.size(), line.find('%')));
        }
        read_sizes(line);
        check_room();
        return header_;
    }

private:
    [[nodiscard]] Error error(std::string_view cause) const {
        return bad_input("{}:{}: {}", file_.name(), header_.size_line, cause);
    }

    std::string next_line() {
        const std::string_view ahead = peek_lines(file_, MarketHeader::longest_line, header_.size_line + 1);
        if (ahead.empty()) throw error("the file ends before its size line");
        ++header_.size_line;
        std::string line(ahead.substr(0, ahead.find('\n')));
        file_.skip(std::min(line.size() + 1, ahead.size()));
        return line;
    }

    /// The place of `word` among the `choices`.
    [[nodiscard]] std::size_t choose(std::string_view word, const std::vector<std::string_view>& choices) const {
        const auto found = std::ranges::find(choices, word);
        if (found != choices.end()) return found - choices.begin();
        throw error(fmt::format("the header has {} in place of {}", in_quotes(word), one_of(choices)));
    }

    void read_banner(std::string_view line) {
        if (trimmed(line).find('\r') != std::string_view::npos) {
            throw error("the lines end in CR alone; save the file with LF or CRLF line ends");
        }
        const std::vector<std::string_view> words = split(line, "% \t\r");
        if (words.size() != 5 || words[1] != "matrix") {
            throw error("expected a header like \"%%MatrixMarket matrix coordinate real general\"");
        }
        header_.is_array = choose(words[2], {"coordinate", "array"}) == 1;
        constexpr std::array numbers_per_value{1, 1, 1, 1, 2, 0};
        header_.numbers_per_value = numbers_per_value.at(
            choose(words[3], {"real", "double", "integer", "unsigned-integer", "complex", "pattern"}));
        header_.symmetry =
            static_cast<Symmetry>(choose(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"}));
        if (header_.is_array && header_.numbers_per_value == 0) throw error("an array cannot be a pattern");
    }

    [[nodiscard]] std::int64_t count(std::string_view word, std::string_view what, double most) const {
        const std::optional<double> number = parse_number(word);
        if (!number || !(*number >= 0) || *number != std::floor(*number)) {
            throw error(fmt::format("the number of {} must be a whole number, not {}", what, in_quotes(word)));
        }
        if (*number > most) throw error(fmt::format("{} {} are too many: the limit is {}", word, what, most));
        return static_cast<std::int64_t>(*number);
    }

    void read_sizes(std::string_view line) {
        const std::vector<std::string_view> words = split(line, blanks);
        if (words.size() != (header_.is_array ? 2U : 3U)) {
            throw error(fmt::format("expected the size line \"rows columns{}\", but found {}",
                                    header_.is_array ? "" : " entries", in_quotes(trimmed(line))));
        }
        const std::int64_t rows = count(words[0], "rows", std::numeric_limits<Index>::max());
        const std::int64_t columns = count(words[1], "columns", std::numeric_limits<Index>::max());
        header_.rows = static_cast<Index>(rows);
        header_.columns = static_cast<Index>(columns);
        if (header_.symmetry != Symmetry::general && rows != columns) {
            throw error(fmt::format("the header declares a symmetry, but {} x {} is not square", rows, columns));
        }
        if (!header_.is_array) {
            header_.entries = count(words[2], "entries", 1e15);
        } else if (header_.symmetry == Symmetry::general) {
            header_.entries = rows * columns;
        } else {
            header_.entries = rows * (header_.symmetry == Symmetry::skew ? rows - 1 : rows + 1) / 2;
        }
    }

    void check_room() const {
        const auto entries = static_cast<double>(header_.entries);
        const double shortest_body = entries * 2 * header_.numbers_per_entry() - 1;
        if (const auto left = file_.bytes_left(); left && shortest_body > static_cast<double>(*left)) {
            throw error(fmt::format("the size line declares {} entries, but only {} follow: the file is cut short",
                                    header_.entries, byte_text(static_cast<double>(*left))));
        }
        const double value_bytes = 8.0 * std::max(1, header_.numbers_per_value);
        const double copies = header_.symmetry == Symmetry::general ? 2 : 3;  // as read, and as stored
        const double entry_bytes = value_bytes + (header_.is_array ? 0 : 6);
        require_memory(copies * entries * entry_bytes + (sizeof(Offset) + value_bytes) * header_.rows,
                       fmt::format("reading {} ({} rows, {} entries)", file_.name(), header_.rows, header_.entries));
    }

    InputFile& file_;
    MarketHeader header_;
};

}  // namespace

bool is_matrix_market(std::string_view start) {
    const std::string text = lower_case(trimmed(without_byte_order_mark(start)));
    const std::vector<std::string_view> words = split(text, "% \t\r\n");
    return text.starts_with('%') && !words.empty() && words.front() == "matrixmarket";
}

MarketHeader read_market_header(InputFile& file) { return HeaderReader(file).read(); }

std::string_view peek_lines(InputFile& file, std::size_t most, std::int64_t line) {
    const std::string_view text = file.peek(most);
    if (text.size() < most) return text;
    const std::size_t last_end = text.rfind('\n');
    if (last_end != std::string_view::npos) return text.substr(0, last_end + 1);
    throw bad_input("{}:{}: the line is longer than {}", file.name(), line, byte_text(static_cast<double>(most)));
}

}  // namespace krylite::io
