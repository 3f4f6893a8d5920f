#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/input_file.hpp"
#include "krylite/error.hpp"

namespace krylite::io {

/// Lines end in LF, CRLF or CR.
inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

std::string_view without_byte_order_mark(std::string_view text);

/// The lines of a text file that are not blank, with their numbers for messages.
class LineReader {
public:
    static constexpr std::size_t longest_line = 32'000'000;

    explicit LineReader(InputFile& file, std::int64_t lines_read = 0) : file_(file), number_(lines_read) {}

    /// Without the blanks at its end, and valid until the next call. Nothing at the end of the file.
    std::optional<std::string_view> next();

    [[nodiscard]] std::int64_t number() const { return number_; }
    /// Names the file and the last line read.
    [[nodiscard]] Error error(std::string_view cause) const;

    /// A word of the last line as a finite number.
    [[nodiscard]] double value(std::string_view word) const;
    /// A word of the last line as the number of `what`.
    [[nodiscard]] std::int64_t count(std::string_view word, std::string_view what, double most) const;

private:
    InputFile& file_;
    std::int64_t number_;
};

/// Of the next `longest_line` bytes, those that form whole lines. Empty only at the end of the file.
std::string_view peek_lines(InputFile& file, std::int64_t line);

}  // namespace krylite::io
