#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "io/matrix_market.hpp"
#include "io/parallel.hpp"

namespace krylite::io {
namespace {

void append_number(std::string& text, double number, char separator) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    text += separator;
}

template <class T>
std::string lines_of(std::span<const T> values) {
    std::string text;
    text.reserve(values.size_bytes() * 3);
    for (const T& value : values) {
        append_number(text, std::real(value), is_complex<T> ? ' ' : '\n');
        if (is_complex<T>) append_number(text, std::imag(value), '\n');
    }
    return text;
}

template <class T>
void write_array(OutputFile& file, const Dense<T>& vectors) {
    file.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", is_complex<T> ? "complex" : "real",
                           vectors.rows, vectors.columns));
    constexpr std::size_t piece_size = 16384;
    constexpr std::size_t pieces_at_once = 64;
    std::span<const T> left = vectors.value;
    while (!left.empty()) {
        std::vector<std::span<const T>> pieces;
        while (!left.empty() && pieces.size() < pieces_at_once) {
            pieces.push_back(left.first(std::min(piece_size, left.size())));
            left = left.subspan(pieces.back().size());
        }
        std::vector<std::string> texts(pieces.size());
        parallel_tasks(pieces.size(), [&](std::size_t i) { texts[i] = lines_of(pieces[i]); });
        for (const std::string& text : texts) file.write(text);
    }
}

}  // namespace

void write_matrix_market(OutputFile& file, const AnyDense& vectors) {
    std::visit([&](const auto& dense) { write_array(file, dense); }, vectors);
}

}  // namespace krylite::io
