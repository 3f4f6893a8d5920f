#include "io/matrix/plain_text.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/line_reader.hpp"
#include "io/matrix/matrix_forms.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view blanks = " \t";
constexpr Index most_rows = std::numeric_limits<Index>::max();

/// The mark between the numbers of a table that starts with this line, or a blank. In "1,5" or "1 1 2,5" the comma may
/// be a decimal one, and in "1,234.5" it may mark thousands. It then stays in its number, which is refused.
char separator_in(std::string_view line) {
    if (line.find(';') != std::string_view::npos) return ';';
    const std::vector<std::string_view> fields = split(line, ",");
    const auto has_blank = [](std::string_view field) { return split(field, blanks).size() > 1; };
    if (fields.size() < 2 || std::ranges::any_of(fields, has_blank)) return ' ';
    const bool first_is_complete = fields[0].find('.') != std::string_view::npos || fields[0].ends_with('"');
    return std::ranges::count(line, ',') > 1 || first_is_complete || fields[1].starts_with(' ') ? ',' : ' ';
}

/// Neither "50%" nor a spreadsheet's "#N/A" or "#DIV/0!" starts one.
std::size_t comment_start(std::string_view line) {
    const std::size_t mark = line.find_first_of("%#");
    if (mark == std::string_view::npos) return line.size();
    const std::string_view word = line.substr(mark, line.find_first_of(" \t,;", mark) - mark);
    const bool is_error =
        word == "#N/A" || (word.size() > 4 && word[0] == '#' && (word.ends_with('!') || word.ends_with('?')));
    const bool is_percent = line[mark] == '%' && mark > 0 && line[mark - 1] >= '0' && line[mark - 1] <= '9';
    return is_error || is_percent ? line.size() : mark;
}

std::string_view unquoted(std::string_view field) {
    return field.size() > 1 && field.front() == '"' && field.back() == '"' ? field.substr(1, field.size() - 2) : field;
}

/// The lines of numbers, which must all be as long as the first.
class Table {
public:
    explicit Table(InputFile& file) : lines_(file) {
        if (!advance()) throw bad_input("{}: the file is empty", file.name());
    }

    /// Goes to the next line, if there is one.
    bool advance() {
        while (const std::optional<std::string_view> whole = lines_.next()) {
            const std::size_t comment = comment_start(*whole);
            if (lower_case(whole->substr(comment)).starts_with("%%matrixmarket")) {
                throw lines_.error("the Matrix Market header must be the first line");
            }
            const std::string_view data = whole->substr(0, comment);
            const std::string_view line = trimmed(data.substr(0, data.find_last_not_of(" \t,;") + 1));
            if (line.empty()) continue;
            if (height_ == 0) start(trimmed(data));
            read_numbers(line);
            return true;
        }
        return false;
    }

    [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::int64_t height() const { return height_; }
    [[nodiscard]] std::int64_t first_line() const { return first_line_; }
    [[nodiscard]] Error error(std::string_view cause) const { return lines_.error(cause); }

private:
    void read_numbers(std::string_view line) {
        numbers_.clear();
        if (separator_ == ' ') {
            for (const std::string_view word : split(line, blanks)) numbers_.push_back(lines_.value(unquoted(word)));
        }
        for (std::size_t at = 0; separator_ != ' ' && at < line.size();) {
            const std::string_view field = line.substr(at, line.find(separator_, at) - at);
            numbers_.push_back(lines_.value(unquoted(trimmed(field))));
            at += field.size() + 1;
        }
        if (height_++ == 0) width_ = numbers_.size();
        if (numbers_.size() == width_) return;
        throw error(fmt::format("this line has {} numbers, but line {} has {}", numbers_.size(), first_line_, width_));
    }

    void start(std::string_view line) {
        first_line_ = lines_.number();
        separator_ = separator_in(line);
        if (parse_number(unquoted(line.substr(0, line.find_first_of(" \t,;"))))) return;
        throw error(
            fmt::format("unknown format: {} is neither a header like \"%%MatrixMarket matrix coordinate real general\" "
                        "nor a line of "
                        "numbers; if it is a title, start it with #",
                        in_quotes(line)));
    }

    LineReader lines_;
    char separator_ = ' ';
    std::vector<double> numbers_;
    std::size_t width_ = 0;
    std::int64_t height_ = 0;
    std::int64_t first_line_ = 0;
};

Dense<double> read_dense(Table& table, const InputFile& file) {
    std::vector<double> values;
    do {
        if (table.height() > most_rows) throw table.error(fmt::format("the limit is {} rows", most_rows));
        if (values.size() + table.width() > values.capacity()) {
            require_memory(2.0 * sizeof(double) * static_cast<double>(values.size()), "reading " + file.name());
        }
        values.insert(values.end(), table.numbers().begin(), table.numbers().end());
    } while (table.advance());
    return from_rows(static_cast<Index>(table.height()), static_cast<Index>(table.width()), std::move(values));
}

Index index_in(const Table& table, std::size_t place) {
    const double number = table.numbers()[place];
    if (number >= 1 && number <= most_rows && number == std::floor(number)) return static_cast<Index>(number) - 1;
    const char* axis = place == 0 ? "row" : "column";
    if (number == 0) throw table.error(fmt::format("the {} index is 0, but the indices of triplets start at 1", axis));
    throw table.error(
        fmt::format("lines of {} numbers are triplets, but the {} index {} is not a whole number from 1 to {}",
                    table.width(), axis, number, most_rows));
}

/// Whether the first line may be "rows columns entries": it has the greatest indices, and then either counts the other
/// lines or names an entry that comes again.
template <class T>
bool starts_with_sizes(const Triplets<T>& entries) {
    const Index row = entries.row[0];
    const Index column = entries.column[0];
    const double count = std::real(entries.value[0]);
    if (row < entries.row_bounds.greatest || column < entries.column_bounds.greatest) return false;
    if (is_std_complex<T> || count < 1 || count != std::floor(count)) return false;
    for (std::size_t k = 1; k < entries.row.size(); ++k) {
        if (entries.row[k] == row && entries.column[k] == column) return true;
    }
    return count == static_cast<double>(entries.row.size() - 1);
}

template <class T>
AnyCsr read_triplets(Table& table, const InputFile& file) {
    const std::string purpose = "reading " + file.name();
    Triplets<T> entries;
    do {
        if (entries.row.size() == entries.row.capacity()) {
            require_memory(assembly_bytes<T>(0, static_cast<double>(entries.row.size()), Symmetry::general), purpose);
        }
        const Index row = index_in(table, 0);
        const Index column = index_in(table, 1);
        std::size_t place = 2;
        entries.add(row, column, value_from<T>([&] { return table.numbers()[place++]; }));
    } while (table.advance());

    if (starts_with_sizes(entries)) {
        throw bad_input(
            "{}:{}: this looks like the size line of a Matrix Market file; add its header, such as "
            "\"%%MatrixMarket matrix coordinate real general\", or remove the line",
            file.name(), table.first_line());
    }
    const Index rows = entries.row_bounds.greatest + 1;
    const Index columns = entries.column_bounds.greatest + 1;
    if (entries.row.size() == table.width()) {
        throw table.error(
            fmt::format("{0} lines of {0} numbers may be triplets or a dense matrix; for triplets add the "
                        "last line \"{1} {2} {3}\", and for a dense matrix use Matrix Market",
                        table.width(), rows, columns, is_std_complex<T> ? "0 0" : "0"));
    }
    // As for MATLAB's spconvert, a zero in the last corner only gives the size.
    if (entries.value.back() == T(0) && entries.row.back() == rows - 1 && entries.column.back() == columns - 1) {
        entries.row.pop_back();
        entries.column.pop_back();
        entries.value.pop_back();
    }
    require_memory(csr_bytes<T>(rows, static_cast<double>(entries.row.size())), purpose);
    return assemble(rows, columns, std::move(entries));
}

bool starts_with_row_numbers(const Dense<double>& table) {
    if (table.columns < 2 || table.rows < 3 || (table.value[0] != 0 && table.value[0] != 1)) return false;
    for (Index row = 1; row < table.rows; ++row) {
        if (table.value[row] != table.value[0] + row) return false;
    }
    return true;
}

}  // namespace

AnyDense read_text_vectors(InputFile& file) {
    Table table(file);
    Dense<double> vectors = read_dense(table, file);
    if (!starts_with_row_numbers(vectors)) return vectors;
    throw bad_input(
        "{}:{}: the first column counts the lines, so it may be an index or a vector; remove it, or use Matrix Market",
        file.name(), table.first_line());
}

FileContents read_text_matrix(InputFile& file) {
    Table table(file);
    if (table.width() == 3) return {read_triplets<double>(table, file)};
    if (table.width() == 4) return {read_triplets<ComplexDouble>(table, file)};
    Dense<double> dense = read_dense(table, file);
    if (dense.rows == dense.columns || dense.rows == 1 || dense.columns == 1) return {AnyDense(std::move(dense))};
    throw bad_input("{}:{}: {} lines of {} numbers are neither triplets (row, column, value) nor a square matrix",
                    file.name(), table.first_line(), dense.rows, dense.columns);
}

}  // namespace krylite::io
