// Small files, spelt out in a test.
#pragma once

#include <fmt/core.h>

#include <array>
#include <bit>

#include "io/matrix/matrix_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::test {

using Reals = std::vector<double>;
using Complexes = std::vector<ComplexDouble>;

inline std::string market(std::string_view kind, std::string_view body) {
    return fmt::format("%%MatrixMarket matrix {}\n{}", kind, body);
}
inline std::string general(std::string_view body) { return market("coordinate real general", body); }

inline io::MatrixFile read(std::string_view contents) { return io::read_matrix(Scratch().write("A", contents)); }
inline std::string refusal_of(std::string_view contents, Fault fault = Fault::bad_input) {
    return refusal([&] { read(contents); }, fault);
}

/// All entries, row by row.
template <class T = double>
std::vector<T> entries_of(std::string_view contents) {
    const auto a = std::get<Csr<T>>(read(contents).matrix);
    std::vector<T> entries(a.rows * a.columns);
    for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k)
            entries[row * a.columns + a.column[k]] = a.value[k];
    }
    return entries;
}

inline std::string gzipped(std::string_view contents) {
    const Scratch scratch;
    REQUIRE(std::system(("gzip -1 '" + scratch.write("A", contents) + "'").c_str()) == 0);
    return contents_of(scratch.path("A.gz"));
}

/// The gzip file with one bit of its checksum changed.
inline std::string with_bad_checksum(std::string packed) {
    packed[packed.size() - 8] ^= 1;
    return packed;
}

template <class Number>
std::string big_endian(std::initializer_list<Number> numbers) {
    std::string bytes;
    for (const Number number : numbers) {
        const auto raw = std::bit_cast<std::array<char, sizeof(Number)>>(number);
        bytes.append(raw.rbegin(), raw.rend());
    }
    return bytes;
}

}  // namespace krylite::test
