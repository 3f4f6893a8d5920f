#include "io/matrix/market/matrix_market_header.hpp"

#include <array>

#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/text.hpp"
#include "io/line_reader.hpp"
#include "io/matrix/market/matrix_market.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view blanks = " \t\r\n";

class HeaderReader {
public:
    explicit HeaderReader(InputFile& file) : file_(file), lines_(file) {}

    MarketHeader read() {
        read_banner(lower_case(next_line()));
        std::string_view line = next_line();
        for (; line.starts_with('%'); line = next_line()) read_comment(lower_case(line));
        header_.size_line = lines_.number();
        read_sizes(line.substr(0, line.find('%')));
        check_amgx();
        check_room();
        return header_;
    }

private:
    [[nodiscard]] Error error(std::string_view cause) const { return lines_.error(cause); }

    std::string_view next_line() {
        const std::optional<std::string_view> line = lines_.next();
        if (!line) throw error("the file ends before its size line");
        return trimmed(*line);
    }

    /// The place of `word` among the `choices`.
    [[nodiscard]] std::size_t choose(std::string_view word, const std::vector<std::string_view>& choices) const {
        const auto found = std::ranges::find(choices, word);
        if (found != choices.end()) return found - choices.begin();
        throw error(fmt::format("the header has {} in place of {}", in_quotes(word), one_of(choices)));
    }

    void read_banner(std::string_view line) {
        const std::vector<std::string_view> words = split(line, "% \t\r");
        if (words.size() != 5 || words[1] != "matrix") {
            throw error(
                "expected a header like \"%%MatrixMarket matrix coordinate real general\", in ASCII, but found " +
                in_quotes(line));
        }
        header_.is_array = choose(words[2], {"coordinate", "array"}) == 1;
        constexpr std::array numbers_per_value{1, 1, 1, 1, 2, 0};
        header_.numbers_per_value = numbers_per_value.at(
            choose(words[3], {"real", "double", "integer", "unsigned-integer", "complex", "pattern"}));
        header_.symmetry =
            static_cast<Symmetry>(choose(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"}));
        if (header_.is_array && header_.numbers_per_value == 0) throw error("an array cannot be a pattern");
    }

    void read_comment(std::string_view line) {
        if (!line.starts_with("%%amgx") && !line.starts_with("%%nvamg")) return;
        AmgxHeader& amgx = header_.amgx;
        for (const std::string_view word : split(line, blanks)) {
            amgx.diagonal |= word == "diagonal";
            amgx.rhs |= word == "rhs";
            amgx.solution |= word == "solution";
            if (word == "base0") amgx.first_index = 0;
            if (!parse_number(word)) continue;
            const auto size = static_cast<Index>(lines_.count(word, "rows in a block", 1024));
            has_square_blocks_ &= amgx.block_size == 1 || amgx.block_size == size;
            amgx.block_size = size;
        }
    }

    void check_amgx() const {
        const AmgxHeader& amgx = header_.amgx;
        if (amgx.has_vectors() && header_.is_array) throw error("AmgX's vectors can only follow a coordinate matrix");
        if (!amgx.diagonal) return;
        if (!has_square_blocks_ || header_.rows != header_.columns || amgx.block_size == 0 ||
            header_.rows % amgx.block_size != 0) {
            throw error("AmgX's separate diagonal needs a square matrix of whole square blocks");
        }
        if (amgx.block_size > 1 && header_.symmetry != Symmetry::general) {
            throw error("AmgX's separate diagonal blocks need a general matrix");
        }
    }

    void read_sizes(std::string_view line) {
        const std::vector<std::string_view> words = split(line, blanks);
        if (words.size() != (header_.is_array ? 2U : 3U)) {
            throw error(fmt::format("expected the size line \"rows columns{}\", but found {}",
                                    header_.is_array ? "" : " entries", in_quotes(trimmed(line))));
        }
        const std::int64_t rows = lines_.count(words[0], "rows", std::numeric_limits<Index>::max());
        const std::int64_t columns = lines_.count(words[1], "columns", std::numeric_limits<Index>::max());
        header_.rows = static_cast<Index>(rows);
        header_.columns = static_cast<Index>(columns);
        if (header_.symmetry != Symmetry::general && rows != columns) {
            throw error(fmt::format("the header declares a symmetry, but {} x {} is not square", rows, columns));
        }
        if (!header_.is_array) {
            header_.entries = lines_.count(words[2], "entries", 1e15);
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
    LineReader lines_;
    MarketHeader header_;
    bool has_square_blocks_ = true;
};

}  // namespace

bool is_matrix_market(std::string_view start) {
    const std::string text = lower_case(trimmed(without_byte_order_mark(start)));
    const std::vector<std::string_view> words = split(text, "% \t\r\n");
    return text.starts_with('%') && !words.empty() && words.front().starts_with("matrixmarket");
}

MarketHeader read_market_header(InputFile& file) { return HeaderReader(file).read(); }

}  // namespace krylite::io
