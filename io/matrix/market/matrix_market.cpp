// Reads the file a window at a time. Threads parse pieces of a window, and their results are joined in order.
#include "io/matrix/market/matrix_market.hpp"

#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/parallel.hpp"
#include "io/line_reader.hpp"
#include "io/matrix/market/amgx_vectors.hpp"
#include "io/matrix/market/matrix_market_lines.hpp"

namespace krylite::io {
namespace {

constexpr std::size_t piece_bytes = 250'000;

std::vector<std::string_view> cut_at_line_ends(std::string_view text) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::size_t length = std::min(text.find('\n', piece_bytes), text.size() - 1) + 1;
        pieces.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return pieces;
}

template <class T>
class BodyReader {
public:
    BodyReader(InputFile& file, const MarketHeader& header)
        : file_(file), header_(header), lines_read_(header.size_line), entries_left_(header.entries) {}

    std::vector<Triplets<T>> read() {
        while (read_window()) {
        }
        if (entries_left_ > 0) {
            throw bad_input("{}:{}: the file ends after {} of the {} entries that line {} declares", file_.name(),
                            lines_read_, header_.entries - entries_left_, header_.entries, header_.size_line);
        }
        return std::move(runs_);
    }

    [[nodiscard]] std::int64_t lines_read() const { return lines_read_; }

private:
    bool read_window() {
        const std::string_view window = peek_lines(file_, lines_read_ + 1);
        const std::vector<std::string_view> pieces = cut_at_line_ends(window);
        std::vector<MarketLines<T>> parsed(pieces.size());
        const auto parse = [&](std::size_t i) { parsed[i] = parse_market_lines<T>(pieces[i], header_, entries_left_); };
        parallel_tasks(pieces.size(), parse);
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            // Only now is it known how many entries this piece may hold, and so which line is the first too many.
            const auto found = std::ssize(parsed[i].entries.value);
            if (parsed[i].bad_line != 0 || found > entries_left_) parse(i);
            const std::optional<std::size_t> vectors_start = parsed[i].vectors_start;
            append(std::move(parsed[i]));
            if (!vectors_start) continue;
            file_.skip(pieces[i].data() - window.data() + *vectors_start);
            return false;
        }
        file_.skip(window.size());
        return !pieces.empty();
    }

    void append(MarketLines<T> lines) {
        if (lines.bad_line != 0) {
            throw bad_input("{}:{}: {}", file_.name(), lines_read_ + lines.bad_line, lines.complaint);
        }
        if (above_ == 0 && lines.first_above_diagonal != 0) above_ = lines_read_ + lines.first_above_diagonal;
        if (below_ == 0 && lines.first_below_diagonal != 0) below_ = lines_read_ + lines.first_below_diagonal;
        if (above_ != 0 && below_ != 0) {
            throw bad_input(
                "{}:{}: the header declares a symmetry, but both triangles are stored (line {} is above the diagonal, "
                "line {} below); keep one triangle, or write \"general\" in the header",
                file_.name(), std::max(above_, below_), above_, below_);
        }
        lines_read_ += lines.line_ends;
        entries_left_ -= std::ssize(lines.entries.value);
        if (!lines.entries.value.empty()) runs_.push_back(std::move(lines.entries));
    }

    InputFile& file_;
    const MarketHeader& header_;
    std::int64_t lines_read_;
    std::int64_t entries_left_;
    std::int64_t above_ = 0;  ///< the first line with an entry above the diagonal
    std::int64_t below_ = 0;
    std::vector<Triplets<T>> runs_;
};

/// An array lists its columns in turn: all of each, or with a symmetry only the part in the lower triangle.
template <class T>
Dense<T> fill_array(const MarketHeader& header, const std::vector<Triplets<T>>& runs) {
    const auto rows = static_cast<std::size_t>(header.rows);
    Dense<T> dense{header.rows, header.columns, large_array<T>(rows * header.columns)};
    const bool general = header.symmetry == Symmetry::general;
    const std::size_t gap = header.symmetry == Symmetry::skew ? 1 : 0;
    std::size_t row = gap;
    std::size_t column = 0;
    for (const Triplets<T>& run : runs) {
        for (const T& value : run.value) {
            if (!general) dense.value[row * rows + column] = mirrored(value, header.symmetry);
            dense.value[column * rows + row] = value;
            if (++row < rows) continue;
            ++column;
            row = general ? 0 : column + gap;
        }
    }
    return dense;
}

template <class T>
FileContents read_body(InputFile& file, const MarketHeader& header) {
    BodyReader<T> body(file, header);
    std::vector<Triplets<T>> runs = body.read();
    if (header.is_array) return {AnyDense(fill_array(header, runs))};
    LineReader rest(file, body.lines_read());
    AmgxVectors<T> vectors = read_amgx_vectors<T>(rest, header);
    runs.push_back(std::move(vectors.diagonal));
    return {AnyCsr(assemble(header.rows, header.columns, std::move(runs), header.symmetry)),
            std::move(vectors.rhs),
            {},
            std::move(vectors.guess)};
}

}  // namespace

FileContents read_matrix_market(InputFile& file) {
    const MarketHeader header = read_market_header(file);
    return header.numbers_per_value == 2 ? read_body<ComplexDouble>(file, header) : read_body<double>(file, header);
}

}  // namespace krylite::io
