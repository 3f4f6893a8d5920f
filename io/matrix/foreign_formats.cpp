#include "io/matrix/foreign_formats.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/line_reader.hpp"

namespace krylite::io {
namespace {

using Line = std::vector<double>;

/// The whole lines at the start, as far as they hold only numbers.
std::vector<Line> lines_of_numbers(std::string_view start) {
    std::vector<Line> lines;
    for (const std::string_view text : split(start.substr(0, start.find_last_of("\r\n")), "\r\n")) {
        Line line;
        for (const std::string_view word : split(text, " \t,")) {
            const std::optional<double> number = parse_number(word);
            if (!number) return lines;
            line.push_back(*number);
        }
        if (!line.empty()) lines.push_back(std::move(line));
    }
    return lines;
}

bool are_whole(std::span<const double> numbers) {
    return std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

/// Node, direction, node, direction and value. Five such lines are a dense matrix.
bool is_abaqus_matrix(const std::vector<Line>& lines) {
    const auto is_entry = [](const Line& line) {
        return line.size() == 5 && are_whole(std::span(line).first(4)) && line[1] >= 1 && line[3] >= 1;
    };
    return lines.size() > 1 && lines.size() != 5 && std::ranges::all_of(lines, is_entry);
}

/// The ranges of the rows and the columns, and then triplets.
bool is_hypre_matrix(const std::vector<Line>& lines) {
    if (lines.size() < 2 || lines[0].size() != 4 || lines[1].size() != 3 || !are_whole(lines[0])) return false;
    return lines[0][0] <= lines[1][0] && lines[1][0] <= lines[0][1] && lines[0][2] <= lines[0][3];
}

/// The range of the rows, and then each row's number and value.
bool is_hypre_vector(const std::vector<Line>& lines) {
    constexpr std::size_t telling_lines = 5;
    if (lines.size() < telling_lines || lines[0].size() != 2 || !are_whole(lines[0])) return false;
    for (std::size_t k = 1; k < lines.size(); ++k) {
        const double row = lines[0][0] + double(k - 1);
        if (lines[k].size() != 2 || lines[k][0] != row || row > lines[0][1]) return false;
    }
    return true;
}

/// Empty if it is none of them.
std::string_view foreign_format(std::string_view start, bool wants_matrix) {
    if (start.starts_with("MATLAB ") && start.find("MAT-file") != std::string_view::npos) return "a MATLAB MAT-file";
    if (start.starts_with("Octave-1-")) return "Octave's binary format";
    if (start.starts_with("\x89HDF")) return "an HDF5 file";
    const std::string text = lower_case(without_byte_order_mark(start));
    for (const std::string_view keyword : {"*matrix", "*user element", "*cload"}) {
        if (text.starts_with('*') && text.find(keyword) != std::string::npos) return "Abaqus's input format";
    }
    const std::vector<Line> lines = lines_of_numbers(text);
    if (wants_matrix && is_abaqus_matrix(lines)) return "Abaqus's matrix format of five columns";
    return is_hypre_matrix(lines) || is_hypre_vector(lines) ? "hypre's IJ text format" : "";
}

}  // namespace

void refuse_foreign_format(std::string_view start, std::string_view file, bool wants_matrix) {
    const std::string_view format = foreign_format(start, wants_matrix);
    if (format.empty()) return;
    throw bad_input("{}: this looks like {}, which cannot be read; save it as Matrix Market, or as {}", file, format,
                    wants_matrix ? "lines of \"row column value\" with indices from 1" : "one value a line");
}

}  // namespace krylite::io
