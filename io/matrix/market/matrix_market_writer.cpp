#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "io/matrix/market/matrix_market.hpp"

namespace krylite::io {
namespace {

template <class Number>
void append_number(std::string& text, Number number, char separator) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    text += separator;
}

template <class T>
void append_value(std::string& text, T value) {
    append_number(text, std::real(value), is_std_complex<T> ? ' ' : '\n');
    if (is_std_complex<T>) append_number(text, std::imag(value), '\n');
}

template <class T>
std::string banner(std::string_view layout) {
    return fmt::format("%%MatrixMarket matrix {} {} general", layout, is_std_complex<T> ? "complex" : "real");
}

template <class T>
void write_array(Packer& out, const Dense<T>& vectors) {
    out.write(fmt::format("{}\n{} {}\n", banner<T>("array"), vectors.rows, vectors.columns));
    out.write_items(vectors.value.size(), [&](std::string& text, std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) append_value(text, vectors.value[k]);
    });
}

template <class T>
void write_coordinates(Packer& out, const Csr<T>& a) {
    out.write(fmt::format("{}\n{} {} {}\n", banner<T>("coordinate"), a.rows, a.columns, a.nonzeros()));
    out.write_items(a.value.size(), [&](std::string& text, Offset begin, Offset end) {
        auto row_from_one = std::ranges::upper_bound(a.row_start, begin) - a.row_start.begin();
        for (Offset k = begin; k < end; ++k) {
            while (a.row_start[row_from_one] <= k) ++row_from_one;
            append_number(text, row_from_one, ' ');
            append_number(text, a.column[k] + 1, ' ');
            append_value(text, a.value[k]);
        }
    });
}

}  // namespace

void write_matrix_market(Packer& out, const AnyDense& vectors) {
    std::visit([&](const auto& dense) { write_array(out, dense); }, vectors);
}

void write_matrix_market(Packer& out, const AnyCsr& matrix) {
    std::visit([&](const auto& a) { write_coordinates(out, a); }, matrix);
}

}  // namespace krylite::io
