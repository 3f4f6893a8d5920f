// The header's lines are: a title; how many lines each part has; the type and sizes; the Fortran formats; and, if there
// are right-hand sides, their type and number. Compressed columns follow: pointers, row indices, values.
#include "io/matrix/harwell_boeing.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/matrix/fortran_fields.hpp"
#include "io/matrix/matrix_forms.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr double most_rows = std::numeric_limits<Index>::max();
constexpr double most_entries = 1e15;

/// Such as "RUA 130 130 1282 0".
bool is_type_line(std::string_view line) {
    const std::vector<std::string_view> words = split(line, blanks);
    if (words.size() < 4 || words[0].size() != 3 || !parse_number(words[1])) return false;
    const std::string type = lower_case(words[0]);
    const auto is_among = [](char letter, std::string_view all) { return all.find(letter) != std::string_view::npos; };
    return is_among(type[0], "rcipq") && is_among(type[1], "suhzr") && is_among(type[2], "ae");
}

struct Shape {
    Index rows = 0;
    Index columns = 0;
    std::int64_t entries = 0;
    Symmetry symmetry = Symmetry::general;
};

class BoeingReader {
public:
    explicit BoeingReader(InputFile& file) : file_(file), lines_(file) {}

    FileContents read() {
        read_header();
        return type_[0] == 'c' ? read_body<ComplexDouble>() : read_body<double>();
    }

private:
    std::string header_line() {
        const std::optional<std::string_view> line = lines_.next();
        if (!line) throw lines_.error("the file ends within its Harwell-Boeing header");
        return lower_case(*line);
    }

    void read_header() {
        // The title may be blank, or look like anything.
        std::string line_counts = header_line();
        std::string line = header_line();
        while (!is_type_line(line)) line_counts = std::exchange(line, header_line());
        read_type(split(line, blanks));

        const std::vector<std::string_view> counts = split(line_counts, blanks);
        const bool has_rhs = counts.size() > 4 && parse_number(counts[4]) > 0;
        formats_ = FortranFormat::list(header_line(), lines_);
        const std::size_t needed = (is_pattern() ? 2 : 3) + (has_rhs ? 1 : 0);
        if (formats_.size() < needed) throw lines_.error(fmt::format("expected {} Fortran formats", needed));
        if (has_rhs) read_rhs_type(header_line());
    }

    void read_type(const std::vector<std::string_view>& words) {
        type_ = words[0];
        if (type_[2] == 'e')
            throw lines_.error("the matrix is a list of finite elements; only assembled ones are read");
        if (type_[0] == 'q') throw lines_.error("the values of this matrix are in another file");
        shape_.rows = static_cast<Index>(lines_.count(words[1], "rows", most_rows));
        shape_.columns = static_cast<Index>(lines_.count(words[2], "columns", most_rows));
        shape_.entries = lines_.count(words[3], "entries", most_entries);
        if (type_[1] == 's') shape_.symmetry = Symmetry::symmetric;
        if (type_[1] == 'h') shape_.symmetry = Symmetry::hermitian;
        if (type_[1] == 'z') shape_.symmetry = Symmetry::skew;
        if (shape_.symmetry != Symmetry::general && shape_.rows != shape_.columns) {
            throw lines_.error(
                fmt::format("the header declares a symmetry, but {} x {} is not square", shape_.rows, shape_.columns));
        }
    }

    void read_rhs_type(std::string_view line) {
        line = trimmed(line);
        rhs_type_ = line.substr(0, line.find_first_of("0123456789"));
        const std::vector<std::string_view> words = split(line.substr(rhs_type_.size()), blanks);
        const bool is_sparse = rhs_type_.starts_with('m');
        if ((!is_sparse && !rhs_type_.starts_with('f')) || words.size() < (is_sparse ? 2U : 1U)) {
            throw lines_.error("expected the type (F or M) and the number of the right-hand sides");
        }
        rhs_shape_ = {shape_.rows, static_cast<Index>(lines_.count(words[0], "right-hand sides", most_rows))};
        if (is_sparse) rhs_shape_.entries = lines_.count(words[1], "entries", most_entries);
    }

    [[nodiscard]] bool is_pattern() const { return type_[0] == 'p'; }

    void check_room(double numbers, double bytes) const {
        if (const auto left = file_.bytes_left(); left && numbers > static_cast<double>(*left)) {
            throw lines_.error(
                fmt::format("the header declares {} more numbers, but only {} follow: the file is cut short", numbers,
                            byte_text(static_cast<double>(*left))));
        }
        require_memory(bytes, "reading " + file_.name());
    }

    std::vector<Offset> read_pointers(const Shape& shape) {
        FortranFields fields(lines_, formats_[0], static_cast<std::size_t>(shape.columns) + 1, "column pointers");
        std::vector<Offset> pointers{fields.integer(1, 1)};
        for (Index column = 0; column < shape.columns; ++column) {
            pointers.push_back(fields.integer(pointers.back(), shape.entries + 1));
        }
        if (pointers.back() != shape.entries + 1) {
            throw lines_.error(fmt::format("the columns hold {} entries, but the header declares {}",
                                           pointers.back() - 1, shape.entries));
        }
        return pointers;
    }

    /// Every value is 1.
    template <class T>
    Triplets<T> read_pattern(const Shape& shape) {
        const std::vector<Offset> pointers = read_pointers(shape);
        FortranFields fields(lines_, formats_[1], shape.entries, "row indices");
        Triplets<T> entries;
        entries.reserve(shape.entries);
        bool above = false;
        bool below = false;
        for (Index column = 0; column < shape.columns; ++column) {
            for (Offset k = pointers[column]; k < pointers[column + 1]; ++k) {
                const auto row = static_cast<Index>(fields.integer(1, shape.rows) - 1);
                entries.add(row, column, T(1));
                above |= row < column;
                below |= row > column;
                if (above && below && shape.symmetry != Symmetry::general) {
                    throw lines_.error(
                        "the header declares a symmetry, but both triangles are stored; keep one, or make U the type's "
                        "second letter");
                }
            }
        }
        return entries;
    }

    template <class T>
    std::vector<T> read_values(const FortranFormat& format, std::size_t count) {
        FortranFields fields(lines_, format, count * (is_std_complex<T> ? 2 : 1), "values");
        std::vector<T> values;
        values.reserve(count);
        while (values.size() < count) values.push_back(value_from<T>([&] { return fields.real(); }));
        return values;
    }

    template <class T>
    AnyCsr read_columns(const Shape& shape, const FortranFormat* value_format) {
        const auto count = static_cast<double>(shape.entries);
        check_room(shape.columns + count,
                   assembly_bytes<T>(static_cast<double>(shape.rows) + shape.columns, count, shape.symmetry));
        Triplets<T> entries = read_pattern<T>(shape);
        if (value_format != nullptr) entries.value = read_values<T>(*value_format, shape.entries);
        for (std::size_t k = 0; shape.symmetry == Symmetry::skew && k < entries.value.size(); ++k) {
            if (entries.row[k] != entries.column[k] || entries.value[k] == T(0)) continue;
            throw lines_.error(fmt::format("a skew-symmetric matrix has only zeros on its diagonal, but not in row {}",
                                           entries.row[k] + 1));
        }
        return assemble(shape.rows, shape.columns, std::move(entries), shape.symmetry);
    }

    template <class T>
    AnyDense read_full_vectors() {
        const std::size_t count = static_cast<std::size_t>(rhs_shape_.rows) * rhs_shape_.columns;
        check_room(static_cast<double>(count), static_cast<double>(count) * sizeof(T));
        return Dense<T>{rhs_shape_.rows, rhs_shape_.columns, read_values<T>(formats_.back(), count)};
    }

    template <class T>
    FileContents read_body() {
        FileContents contents{read_columns<T>(shape_, is_pattern() ? nullptr : &formats_[2])};
        if (rhs_shape_.columns == 0) return contents;
        contents.rhs =
            rhs_type_[0] == 'f' ? read_full_vectors<T>() : as_dense(read_columns<T>(rhs_shape_, &formats_.back()));
        if (rhs_type_[1] == 'g') contents.guess = read_full_vectors<T>();
        return contents;
    }

    InputFile& file_;
    LineReader lines_;
    std::string type_;
    std::string rhs_type_;
    Shape shape_;
    Shape rhs_shape_;
    std::vector<FortranFormat> formats_;  ///< of pointers, indices, values and right-hand sides
};

}  // namespace

bool is_harwell_boeing(std::string_view start) {
    std::string_view previous;
    for (const std::string_view line : split(start, "\r\n")) {
        if (trimmed(line).starts_with('(') && is_type_line(previous)) return true;
        if (!trimmed(line).empty()) previous = line;
    }
    return false;
}

FileContents read_harwell_boeing(InputFile& file) { return BoeingReader(file).read(); }

}  // namespace krylite::io
