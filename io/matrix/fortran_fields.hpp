// Numbers in the fixed columns of a Fortran format.
#pragma once

#include <string>
#include <vector>

#include "io/line_reader.hpp"

namespace krylite::io {

/// One repeated edit descriptor, as in (16I5) or (1P,3D24.15).
struct FortranFormat {
    std::size_t per_line = 1;
    std::size_t width = 0;
    bool has_decimals = false;
    bool is_scaled = false;

    /// The formats in brackets on the last line that was read.
    static std::vector<FortranFormat> list(std::string_view line, const LineReader& lines);
};

/// `count` numbers, which start on a new line.
class FortranFields {
public:
    /// `what` names them in messages, as "row indices".
    FortranFields(LineReader& lines, FortranFormat format, std::size_t count, std::string_view what)
        : lines_(lines), format_(format), count_(count), what_(what) {}

    std::int64_t integer(std::int64_t least, std::int64_t greatest);
    double real();

private:
    std::string_view next();
    void cut_columns(std::string_view line, std::size_t expected);

    LineReader& lines_;
    FortranFormat format_;
    std::size_t count_;
    std::string_view what_;
    std::size_t taken_ = 0;
    std::vector<std::string_view> fields_;  ///< of the current line
    std::string number_;
};

}  // namespace krylite::io
