#include "io/matrix/octave_text.hpp"

#include <array>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/line_reader.hpp"
#include "io/matrix/matrix_forms.hpp"

namespace krylite::io {
namespace {

constexpr std::array<std::string_view, 11> readable_types{
    "matrix",        "complex matrix",        "float matrix",      "float complex matrix",
    "scalar",        "complex scalar",        "float scalar",      "float complex scalar",
    "sparse matrix", "sparse complex matrix", "sparse bool matrix"};

/// A comment such as "# rows: 36".
struct Keyword {
    std::string name;
    std::string value;
};

/// Nothing for a line of values.
std::optional<Keyword> keyword_in(std::string_view line) {
    line = trimmed(line);
    if (!line.starts_with('#') && !line.starts_with('%')) return std::nullopt;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) return Keyword{};
    return Keyword{lower_case(trimmed(line.substr(1, colon - 1))), std::string(trimmed(line.substr(colon + 1)))};
}

std::string type_named(std::string_view words) {
    constexpr std::string_view global = "global ";
    const std::string type = lower_case(words);
    return type.starts_with(global) ? type.substr(global.size()) : type;
}

bool is_readable(std::string_view type) { return std::ranges::count(readable_types, type) > 0; }

class OctaveReader {
public:
    explicit OctaveReader(InputFile& file) : file_(file), lines_(file) {}

    FileContents read() {
        advance();
        const std::string type = type_named(keywords_["type"]);
        if (!is_readable(type) || keywords_.contains("ndims")) {
            throw bad_input("{}: cannot read Octave's variable {} of type {}; save a full or sparse matrix of doubles",
                            file_.name(), in_quotes(keywords_["name"]), in_quotes(type));
        }
        const bool has_pairs = type.find("complex") != std::string::npos;
        if (type.starts_with("sparse")) return {has_pairs ? read_sparse<ComplexDouble>() : read_sparse<double>()};
        const bool is_scalar = type.ends_with("scalar");
        const Index rows = is_scalar ? 1 : size("rows");
        const Index columns = is_scalar ? 1 : size("columns");
        return {has_pairs ? read_dense<ComplexDouble>(rows, columns) : read_dense<double>(rows, columns)};
    }

private:
    /// Goes to the next line of values. There are no words at the end of the file.
    void advance() {
        words_.clear();
        while (const std::optional<std::string_view> line = lines_.next()) {
            const std::optional<Keyword> keyword = keyword_in(*line);
            if (!keyword) {
                words_ = split(*line, is_complex_line(*line) ? " \t(,)" : " \t");
                return;
            }
            const auto [earlier, is_new] = keywords_.emplace(keyword->name, keyword->value);
            if (is_new || keyword->name != "name") continue;
            throw lines_.error(
                fmt::format("this Octave file holds more than one variable, {} and {}; save each to a file of its own",
                            in_quotes(earlier->second), in_quotes(keyword->value)));
        }
    }

    /// Elsewhere a comma is a decimal one, and must stay in its number to be refused.
    static bool is_complex_line(std::string_view line) { return line.ends_with(')'); }

    std::int64_t count(const std::string& keyword, double most) {
        if (!keywords_.contains(keyword)) throw lines_.error(fmt::format("Octave's header lacks \"# {}:\"", keyword));
        return lines_.count(keywords_[keyword], keyword, most);
    }

    Index size(const std::string& keyword) { return Index(count(keyword, std::numeric_limits<Index>::max())); }

    /// Calls read_line() for each of `lines` lines of `width` numbers, which must be all that the file has.
    template <class ReadLine>
    void read_lines(std::int64_t lines, std::size_t width, ReadLine read_line) {
        for (std::int64_t line = 0; line < lines; ++line) {
            if (words_.empty()) throw lines_.error(fmt::format("the file ends after {} of its {} lines", line, lines));
            if (words_.size() != width)
                throw lines_.error(fmt::format("this line has {} numbers, but needs {}", words_.size(), width));
            read_line();
            advance();
        }
        if (!words_.empty()) throw lines_.error("there are more values than Octave's header declares");
    }

    template <class T>
    [[nodiscard]] T value_at(std::size_t place) const {
        return value_from<T>([&] { return lines_.value(words_[place++]); });
    }

    [[nodiscard]] Index index_at(std::size_t place, Index end) const {
        const double index = lines_.value(words_[place]);
        if (index >= 1 && index <= end && index == std::floor(index)) return static_cast<Index>(index) - 1;
        throw lines_.error(fmt::format("the index {} is not a whole number from 1 to {}", index, end));
    }

    template <class T>
    AnyCsr read_sparse() {
        const Index rows = size("rows");
        const Index columns = size("columns");
        const std::int64_t nonzeros = count("nnz", double(rows) * columns);
        require_memory(assembly_bytes<T>(rows, double(nonzeros), Symmetry::general), "reading " + file_.name());
        Triplets<T> entries;
        entries.reserve(nonzeros);
        read_lines(nonzeros, is_std_complex<T> ? 4 : 3,
                   [&] { entries.add(index_at(0, rows), index_at(1, columns), value_at<T>(2)); });
        return assemble(rows, columns, std::move(entries));
    }

    template <class T>
    AnyDense read_dense(Index rows, Index columns) {
        constexpr std::size_t parts = is_std_complex<T> ? 2 : 1;
        require_memory(double(rows) * columns * sizeof(T), "reading " + file_.name());
        std::vector<T> values;
        values.reserve(static_cast<std::size_t>(rows) * columns);
        read_lines(columns > 0 ? rows : 0, columns * parts, [&] {
            for (Index column = 0; column < columns; ++column) values.push_back(value_at<T>(column * parts));
        });
        return from_rows(rows, columns, std::move(values));
    }

    InputFile& file_;
    LineReader lines_;
    std::map<std::string, std::string> keywords_;
    std::vector<std::string_view> words_;
};

}  // namespace

bool is_octave_text(std::string_view start) {
    bool has_banner = false;
    bool has_name = false;
    for (const std::string_view line : split(without_byte_order_mark(start), "\r\n")) {
        if (trimmed(line).empty()) continue;
        const std::optional<Keyword> keyword = keyword_in(line);
        if (!keyword) return false;
        // People also write "# name:" and "# type:" above their own tables.
        if (has_name && keyword->name == "type") return has_banner || is_readable(type_named(keyword->value));
        has_banner |= lower_case(line).find("created by octave") != std::string::npos;
        has_name = keyword->name == "name";
    }
    return false;
}

FileContents read_octave_text(InputFile& file) { return OctaveReader(file).read(); }

}  // namespace krylite::io
