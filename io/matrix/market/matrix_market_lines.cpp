#include "io/matrix/market/matrix_market_lines.hpp"

#include <array>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/line_reader.hpp"

namespace krylite::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool ends_data(char c) { return ends_line(c) || c == '%'; }
bool ends_word(char c) { return is_blank(c) || ends_data(c); }

/// Walks over text that ends in LF, so that no loop needs to test for the end of the text as well.
/// Each kind of number has a fast path for its usual spelling, and leaves the others to `parse_number`.
class Cursor {
public:
    Cursor(std::string_view text, const MarketHeader& header)
        : at_(text.data()), end_(text.data() + text.size()), header_(header) {}

    [[nodiscard]] bool at_end() const { return at_ == end_; }
    [[nodiscard]] const char* place() const { return at_; }

    bool line_has_more() {
        while (is_blank(*at_)) ++at_;
        return !ends_data(*at_);
    }

    void next_line() {
        if (line_has_more()) refuse_length("more");
        while (!ends_line(*at_)) ++at_;
        at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
    }

    Index index(Index count, const char* axis) {
        if (!line_has_more()) refuse_length("fewer");
        const char* stop = at_;
        std::uint64_t number = 0;
        while (is_digit(*stop)) number = number * 10 + static_cast<std::uint64_t>(*stop++ - '0');
        number -= header_.amgx.first_index;
        if (stop - at_ > 18 || !ends_word(*stop) || number >= static_cast<std::uint64_t>(count)) [[unlikely]] {
            return unusual_index(take_word(), count, axis);
        }
        at_ = stop;
        return static_cast<Index>(number);
    }

    double real() {
        if (!line_has_more()) refuse_length("fewer");
        double number = 0;
        const auto [stop, error] = std::from_chars(at_, end_, number);
        if (error != std::errc{} || !ends_word(*stop) || !std::isfinite(number)) [[unlikely]] {
            return unusual_real(take_word());
        }
        at_ = stop;
        return number;
    }

private:
    std::string_view take_word() {
        const char* start = at_;
        while (!ends_word(*at_)) ++at_;
        return {start, at_};
    }

    [[nodiscard]] Index unusual_index(std::string_view word, Index count, const char* axis) const {
        const int first = header_.amgx.first_index;
        const std::optional<double> number = parse_number(word);
        if (!number || *number != std::floor(*number)) {
            throw bad_input("the {} index {} is not a whole number", axis, in_quotes(word));
        }
        if (*number == 0 && first == 1) {
            throw bad_input("the {} index is 0, but Matrix Market indices start at 1", axis);
        }
        if (*number < first || *number - first >= count) {
            throw bad_input("the {} index {} is outside the range {} to {}", axis, word, first, count - 1 + first);
        }
        return static_cast<Index>(*number) - first;
    }

    static double unusual_real(std::string_view word) {
        const std::optional<double> number = parse_number(word);
        if (!number || !std::isfinite(*number)) throw bad_input("the value {}", number_complaint(word));
        return *number;
    }

    [[noreturn]] void refuse_length(const char* comparison) const {
        constexpr std::array values{"", " value", " real imaginary"};
        const std::string form =
            std::string(header_.is_array ? "" : " row column") + values.at(header_.numbers_per_value);
        throw bad_input("by the header an entry is \"{}\", but this line has {} numbers", form.substr(1), comparison);
    }

    const char* at_;
    const char* end_;
    const MarketHeader& header_;
};

template <class T>
T read_value(Cursor& cursor, const MarketHeader& header) {
    return value_from<T>([&] { return header.numbers_per_value == 0 ? 1 : cursor.real(); });
}

template <class T>
void read_coordinate_entry(Cursor& cursor, const MarketHeader& header, MarketLines<T>& lines) {
    const Index row = cursor.index(header.rows, "row");
    const Index column = cursor.index(header.columns, "column");
    const T value = read_value<T>(cursor, header);
    if (header.symmetry != Symmetry::general) {
        if (row != column) {
            std::int64_t& first = row < column ? lines.first_above_diagonal : lines.first_below_diagonal;
            if (first == 0) first = lines.line_ends + 1;
        } else if (header.symmetry == Symmetry::skew && value != T(0)) {
            throw bad_input("a skew-symmetric matrix has only zeros on its diagonal");
        }
    }
    lines.entries.add(row, column, value);
}

/// Sums bytes into bytes, which vectorises far better than std::count does.
std::size_t count_line_ends(std::string_view text) {
    constexpr std::size_t block = 240;
    std::size_t count = 0;
    for (std::size_t start = 0; start < text.size(); start += block) {
        std::uint8_t in_block = 0;
        for (const char c : text.substr(start, block)) in_block += c == '\n' ? 1 : 0;
        count += in_block;
    }
    return count;
}

}  // namespace

template <class T>
MarketLines<T> parse_market_lines(std::string_view text, const MarketHeader& header, std::int64_t most_entries) {
    std::string completed;
    if (!text.ends_with('\n')) text = completed.append(text).append("\n");

    MarketLines<T> lines;
    const std::size_t room = count_line_ends(text);
    lines.entries.value.reserve(room);
    lines.entries.row.reserve(header.is_array ? 0 : room);
    lines.entries.column.reserve(header.is_array ? 0 : room);
    try {
        for (Cursor cursor(text, header); !cursor.at_end(); cursor.next_line(), ++lines.line_ends) {
            if (!cursor.line_has_more()) continue;
            if (std::ssize(lines.entries.value) == most_entries) {
                if (header.amgx.has_vectors()) {
                    lines.vectors_start = cursor.place() - text.data();
                    break;
                }
                throw bad_input("there are more entries than the {} that line {} declares", header.entries,
                                header.size_line);
            }
            if (header.is_array) {
                lines.entries.value.push_back(read_value<T>(cursor, header));
            } else {
                read_coordinate_entry(cursor, header, lines);
            }
        }
    } catch (const Error& error) {
        lines.bad_line = lines.line_ends + 1;
        lines.complaint = error.what();
    }
    return lines;
}

template MarketLines<double> parse_market_lines(std::string_view, const MarketHeader&, std::int64_t);
template MarketLines<ComplexDouble> parse_market_lines(std::string_view, const MarketHeader&, std::int64_t);

}  // namespace krylite::io
