#include "io/matrix/matrix_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "io/matrix/matrix_writer.hpp"
#include "tests/io/samples.hpp"

namespace krylite::io {
namespace {

using namespace test;

TEST_CASE("Matrix Market: every field and symmetry") {
    CHECK(entries_of(market("coordinate pattern general", "2 3 2\n1 3\n2 1\n")) == Reals{0, 0, 1, 1, 0, 0});
    CHECK(entries_of(market("coordinate integer symmetric", "2 2 2\n1 1 4\n2 1 3\n")) == Reals{4, 3, 3, 0});
    CHECK(entries_of(market("coordinate real symmetric", "2 2 1\n1 2 3\n")) == Reals{0, 3, 3, 0});
    CHECK(entries_of(market("coordinate real skew-symmetric", "2 2 1\n2 1 3\n")) == Reals{0, -3, 3, 0});
    CHECK(entries_of<ComplexDouble>(market("coordinate complex hermitian", "2 2 2\n1 1 5 0\n2 1 3 4\n")) ==
          Complexes{5, {3, -4}, {3, 4}, 0});
    CHECK(entries_of(market("array real general", "2 3\n1\n2\n3\n4\n5\n6\n")) == Reals{1, 3, 5, 2, 4, 6});
    CHECK(entries_of(market("array real symmetric", "2 2\n1\n2\n3\n")) == Reals{1, 2, 2, 3});
    CHECK(entries_of(market("array real skew-symmetric", "3 3\n1\n2\n3\n")) == Reals{0, -1, -2, 1, 0, -3, 2, 3, 0});
    CHECK(entries_of<ComplexDouble>(market("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n")) ==
          Complexes{1, {2, -3}, {2, 3}, 4});
    CHECK(entries_of(general("0 0 0\n")).empty());
}

TEST_CASE("Matrix Market: spelling makes no difference") {
    CHECK(entries_of("\xEF\xBB\xBF%%matrixmarket  MATRIX Coordinate\tReal General\r\n% note\r\n\r\n 2 2 5 \r\n"
                     "2\t2\t+.4D+01\r\n\r\n% more\r\n1.0 2e0 2.\r\n2 1 1e-999\r\n1 1 0.25 % part\r\n1 1 75E-2") ==
          Reals{1, 2, 0, 4});
    CHECK(entries_of("%%MatrixMarket matrix array real general\r% note\r2 1\r1 % one\r2\r") == Reals{1, 2});
    CHECK_CONTAINS(refusal_of(general("2 2 2\r\n1 1 1\r\n1 1 x\r\n")), "A:4:");
}

TEST_CASE("Matrix Market: what is wrong or ambiguous is refused with its line") {
    CHECK_CONTAINS(refusal_of(""), "empty");
    CHECK_CONTAINS(refusal_of("some words\n"), "unknown format");
    CHECK_CONTAINS(refusal_of(market("coordinate real lower", "")), "A:1: the header has \"lower\"");
    CHECK_CONTAINS(refusal_of(general("% only a comment\n")), "ends before its size line");
    CHECK_CONTAINS(refusal_of(general("2 2\n")), "A:2: expected the size line");
    CHECK_CONTAINS(refusal_of(general("3000000000 2 0\n")), "the limit is 2147483647");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n0 0 1\n")), "A:3: the row index is 0");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 4294967297 1\n")), "4294967297 is outside");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 18446744073709551617 1\n")), "is outside");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 1 1,5\n")), "decimal point");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 1 NaN\n")), "not a finite number");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 1 1e999\n")), "not a finite number");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 1 1 2\n")), "more numbers");
    CHECK_CONTAINS(refusal_of(general("2 2 2\n1 1\n2 2 1.0000\n")), "A:3: by the header");
    CHECK_CONTAINS(refusal_of(general("2 2 2\n1 1 1.000000000\n")), "ends after 1 of the 2 entries");
    CHECK_CONTAINS(refusal_of(general("2 2 1\n1 1 1\n\n2 2 1\n")), "A:5: there are more entries");
    CHECK_CONTAINS(refusal_of(general("9 9 900000000000000\n1 1 1\n")), "cut short");
    CHECK_CONTAINS(refusal_of(market("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n")), "both triangles");
    CHECK_CONTAINS(refusal_of(market("coordinate real symmetric", "2 3 0\n")), "not square");
    CHECK_CONTAINS(refusal_of(market("coordinate real skew-symmetric", "2 2 1\n1 1 1\n")), "diagonal");
}

TEST_CASE("Matrix Market: a large shuffled file with repeats equals a plain sum, compressed or not") {
    constexpr Index size = 700;
    constexpr int count = 60000;
    std::mt19937 random(1);
    std::map<std::pair<Index, Index>, double> expected;
    std::string body;
    for (int k = 0; k < count; ++k) {
        const auto row = static_cast<Index>(random() % size);
        const auto column = static_cast<Index>(random() % (row + 1));
        const double value = std::normal_distribution<double>()(random);
        body += fmt::format("{} {} {}\n", row + 1, column + 1, value);
        expected[{row, column}] += value;
        if (row != column) expected[{column, row}] += value;
    }
    const auto file = [&](int declared) {
        return market("coordinate real symmetric", fmt::format("{0} {0} {1}\n{2}", size, declared, body));
    };
    const std::string packed = gzipped(file(count));
    for (const std::string& contents : {file(count), packed}) {
        const auto a = std::get<Csr<double>>(read(contents).matrix);
        std::vector<std::pair<const std::pair<Index, Index>, double>> found;
        for (Index row = 0; row < a.rows; ++row) {
            for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k)
                found.emplace_back(std::pair(row, a.column[k]), a.value[k]);
        }
        CHECK(std::ranges::equal(found, expected));
    }
    CHECK_CONTAINS(refusal_of(file(50000)), "A:50003: there are more entries");
    CHECK_CONTAINS(refusal_of(file(count + 1) + "1 1 x\n"), "A:60003: the value \"x\"");
    CHECK_CONTAINS(refusal_of(packed.substr(0, packed.size() / 2)), "cut short");
}

TEST_CASE("gzip: members are joined, and any damage is refused") {
    const std::string first = gzipped("1 1 2\n");
    const std::string second = gzipped("2 2 3\n");
    CHECK(entries_of(first + second + std::string(100, '\0')) == Reals{2, 0, 0, 3});
    CHECK(entries_of(gzipped(first)) == Reals{2});
    CHECK_CONTAINS(refusal_of(with_bad_checksum(first) + second), "damaged");
    CHECK_CONTAINS(refusal_of(first + with_bad_checksum(second)), "damaged");
    CHECK_CONTAINS(refusal_of(first + "x" + second.substr(1)), "other bytes follow");
    for (std::size_t size = 2; size < first.size(); ++size)
        CHECK_CONTAINS(refusal_of(first.substr(0, size)), "cut short");
}

TEST_CASE("written vectors read back to the bit") {
    std::mt19937_64 random(2);
    Dense<ComplexDouble> written{20000, 2, {{5e-324, -1.7976931348623157e308}}};
    while (written.value.size() < 40000) {
        const ComplexDouble value(std::bit_cast<double>(random()), std::bit_cast<double>(random()));
        if (is_finite(value)) written.value.push_back(value);
    }
    const test::Scratch scratch;
    OutputFile file(scratch.path("x.mtx"));
    write_vectors(file, written);
    file.commit();
    const auto back = std::get<Dense<ComplexDouble>>(read_vectors(scratch.path("x.mtx")).vectors);
    CHECK(back.columns == 2);
    CHECK(std::ranges::equal(back.value, written.value));
}

TEST_CASE("PETSc binary: every number type") {
    const std::string pattern = big_endian({1211216, 2, 2, 3, 2, 1, 1, 0, 1});
    const std::string matrix = pattern + big_endian({2.0, 1.0, 3.0});
    const std::string rhs = big_endian({1211214, 2}) + big_endian({5.0, 6.0});
    const Reals expected{1, 2, 0, 3};
    CHECK(entries_of(matrix) == expected);
    CHECK(entries_of(gzipped(matrix + rhs)) == expected);
    CHECK(entries_of(pattern + big_endian({2.0F, 1.0F, 3.0F})) == expected);
    CHECK(entries_of(big_endian<std::int64_t>({1211216, 2, 2, 3, 2, 1, 1, 0, 1}) + big_endian({2.0, 1.0, 3.0})) ==
          expected);
    CHECK(entries_of<ComplexDouble>(pattern + big_endian({2.0, 7.0, 1.0, 0.0, 3.0, 0.0})) ==
          Complexes{1, {2, 7}, 0, 3});
    CHECK(!read(matrix).rhs);
    CHECK(std::get<Dense<double>>(read(matrix + rhs).rhs.value()).value == Reals{5, 6});
    CHECK(std::get<Dense<double>>(read_vectors(test::Scratch().write("b", rhs)).vectors).value == Reals{5, 6});
}

TEST_CASE("PETSc binary: b is the first vector, whatever comes between it and A") {
    const std::string a = big_endian({1211216, 2, 2, 2, 1, 1, 0, 1}) + big_endian({2.0, 3.0});
    const std::string sparse = big_endian({1211216, 2, 2, 1, 1, 0, 0}) + big_endian({9.0});
    const std::string dense = big_endian({1211216, 2, 2, -1}) + big_endian({9.0, 8.0, 7.0, 6.0});
    const std::string index_set = big_endian({1211218, 2, 1, 0});
    const std::string b = big_endian({1211214, 2}) + big_endian({4.0, 9.0});
    const std::string x = big_endian({1211214, 2}) + big_endian({2.0, 3.0});
    for (const std::string& between : {sparse, dense, index_set + sparse}) {
        const std::string dump = fmt::format("{}{}{}{}", a, between, b, x);
        CHECK(entries_of(dump) == Reals{2, 0, 0, 3});
        CHECK(std::get<Dense<double>>(read(dump).rhs.value()).value == Reals{4, 9});
    }
    CHECK_CONTAINS(refusal_of(a + sparse.substr(0, 22)), "cut short");
}

TEST_CASE("PETSc binary: damage is refused") {
    const std::string one = big_endian({1.0});
    CHECK_CONTAINS(refusal_of(big_endian({1211216, 1})), "cut short");
    CHECK_CONTAINS(refusal_of(big_endian({1211216, 2000000000, 1, 2000000000})), "cut short");
    CHECK_CONTAINS(refusal_of(big_endian({1211216, -1, 1, 1})), "outside the range");
    CHECK_CONTAINS(refusal_of(big_endian({1211216, 1, 1, 1, 2, 0}) + one), "row 1 has length 2");
    CHECK_CONTAINS(refusal_of(big_endian({1211216, 1, 1, 1, 1, 1}) + one), "column index 1");
    CHECK_CONTAINS(refusal_of(big_endian({1211216, 1, 1, 1, 1, 0}) + big_endian({std::nan("")})), "NaN");
}

TEST_CASE("a file with a random byte changed is read as valid CSR or refused") {
    const std::string original = GENERATE(market("coordinate real symmetric", "3 3 3\n1 1 2.5\n3 1 -1\n3 3 4e0\n"),
                                          big_endian({1211216, 2, 2, 3, 2, 1, 0, 1, 1}) + big_endian({2.0, 1.0, 3.0}));
    std::mt19937 random(3);
    for (int trial = 0; trial < 300; ++trial) {
        std::string contents = original;
        contents[random() % contents.size()] = static_cast<char>(random() % 64);
        try {
            const auto a = std::get<Csr<double>>(read(contents).matrix);
            CHECK(a.nonzeros() == std::ssize(a.value));
            CHECK(std::ranges::all_of(a.column, [&](Index column) { return column >= 0 && column < a.columns; }));
        } catch (const Error& error) {
            CHECK(error.fault() == Fault::bad_input);
        }
    }
}

}  // namespace
}  // namespace krylite::io
