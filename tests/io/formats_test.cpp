// The formats other than Matrix Market, against files that are spelt out here and against SciPy's reading of public
// ones.
#include <fmt/core.h>

#include <random>

#include "apps/run/problem.hpp"
#include "core/text.hpp"
#include "io/matrix/matrix_forms.hpp"
#include "io/matrix/matrix_writer.hpp"
#include "io/matrix/npy.hpp"
#include "tests/io/samples.hpp"

namespace krylite::io {
namespace {

using namespace test;

Reals values_of(const std::optional<AnyDense>& vectors) { return std::get<Dense<double>>(vectors.value()).value; }
Reals vectors_in(std::string_view contents) { return values_of(read_vectors(Scratch().write("b", contents)).vectors); }

TEST_CASE("AmgX: a separate diagonal, indices from 0, and vectors with or without their lengths") {
    const std::string blocks = general("%%NVAMG 2 2 diagonal rhs solution\n2 2 0\n1 2 3 4\n2\n5\n6\n2\n7\n8\n");
    CHECK(entries_of(blocks) == Reals{1, 2, 3, 4});
    CHECK(values_of(read(blocks).rhs) == Reals{5, 6});
    CHECK(values_of(read(blocks).guess) == Reals{7, 8});
    const std::string start = general("%%AMGX rhs base0\n2 2 2\n0 0 1\n1 0 3\n");
    CHECK(entries_of(start + "5\n6") == Reals{1, 0, 3, 0});
    CHECK(values_of(read(start + "5\n6").rhs) == Reals{5, 6});
    CHECK_CONTAINS(refusal_of(start), "declares 2 numbers");
    CHECK_CONTAINS(refusal_of(start + "2\n5\n"), "one number short");
    CHECK_CONTAINS(refusal_of(start + "5\nx\n"), "A:7: the value \"x\"");
}

std::string boeing(std::string_view sizes, std::string_view formats, std::string_view body, int rhs_lines = 0) {
    return fmt::format("a title\n 3 1 1 1 {}\n{}\n{}\n{}", rhs_lines, sizes, formats, body);
}

TEST_CASE("Harwell-Boeing: types, Fortran's numbers and right-hand sides") {
    CHECK(entries_of(boeing("RUA 2 2 3 0", "(3I1) (3I1) (1P,3D8.1)", "134\n122\n-1.0D+00-2.0+100 3.0E 01\n")) ==
          Reals{-1, 0, -2e100, 30});
    CHECK(entries_of(boeing("psa 2 2 2", "(3I2) (3I2)", " 1 3 3\r\n\r\n1\t2\r\n")) == Reals{1, 1, 1, 0});
    CHECK(entries_of(boeing("RZA 2 2 1", "(3I2)(3I2)(F4.1)", " 1 2 2\n 2\n 3.0")) == Reals{0, -3, 3, 0});
    CHECK(entries_of<ComplexDouble>(boeing("CHA 2 2 1", "(3I2)(3I2)(F4.1)", " 1 2 2\n 2\n 3.0\n 4.0")) ==
          Complexes{0, {3, -4}, {3, 4}, 0});
    const auto with_rhs = [](std::string_view type, std::string_view vectors) {
        const std::string body = fmt::format("{}\n 1 2\n 1\n 1.0\n{}", type, vectors);
        return read(boeing("RRA 2 1 1", "(2I2)(2I2)(2F4.1)(2F4.1)", body, 1));
    };
    CHECK(values_of(with_rhs("F 2 0", " 1.0 2.0\n 3.0 4.0\n").rhs) == Reals{1, 2, 3, 4});
    CHECK(values_of(with_rhs("FGX 1 0", " 1.0 2.0\n 3.0 4.0\n 5.0 6.0\n").guess) == Reals{3, 4});
    CHECK(values_of(with_rhs("M 1 1", " 1 2\n 2\n 7.0\n").rhs) == Reals{0, 7});
}

TEST_CASE("Harwell-Boeing: what is wrong or ambiguous is refused with its line") {
    const auto refused = [](std::string_view sizes, std::string_view body) {
        return refusal_of(boeing(sizes, "(3I2) (3I2) (2E8.1)", body));
    };
    CHECK_CONTAINS(refused("RUA 2 2 2", " 0 1 2\n"), "A:5: among the column pointers");
    CHECK_CONTAINS(refused("RUA 2 2 3", " 1 2 3\n"), "the header declares 3");
    CHECK_CONTAINS(refused("RUA 2 2 2", " 1 2 3\n 1 3\n"), "A:6: among the row indices");
    CHECK_CONTAINS(refused("RSA 2 2 2", " 1 2 3\n 2 1\n"), "both triangles");
    CHECK_CONTAINS(refused("RUA 2 2 2", " 1 2 3\n 1 2\n"), "ends after 0 of its 2 values");
    CHECK_CONTAINS(refused("RUA 2 2 2", " 1 2 3\n 1 2\n     1.0\n"), "it has fewer");
    CHECK_CONTAINS(refused("RUA 2 2 2", " 1 2 3\n 1 2\n     1.0      25\n"), "ambiguous");
    CHECK_CONTAINS(refused("RUA 2 2 2", " 1 2 3\n 1 2\n     1.0     2,5\n"), "decimal point");
    CHECK_CONTAINS(refused("RUA 2 2 900000000000", " 1 2 3\n"), "cut short");
    CHECK_CONTAINS(refused("RSE 2 2 2 3", ""), "finite elements");
}

TEST_CASE("plain text: triplets and vectors") {
    for (const char* text :
         {"1 1 4\n2 1 -1.5\n", "\xEF\xBB\xBF# note\r\n2,1,-1.5\r\n,,\r\n1,1,4", "1;1;4;\n2;1;-1.5;\n",
          " 1.0000e+00\t1.0000e+00\t1\n\n2 1 -15D-1 % note\n1 1 3\n1 1 0\n"}) {
        CHECK(entries_of(text) == Reals{4, -1.5});
    }
    CHECK(std::get<Csr<double>>(read("1 1 4\n3 3 0\n").matrix).row_start == std::vector<Offset>{0, 1, 1, 1});
    CHECK(entries_of<ComplexDouble>("1 2 3 4\n") == Complexes{0, {3, 4}});
    CHECK(vectors_in("1\n+2.5\n\n3d0") == Reals{1, 2.5, 3});
    CHECK(vectors_in("\"1\",\"2\"\r\"3\",\"4\"\r") == Reals{1, 3, 2, 4});
    CHECK(vectors_in("1.5,2\n3,4\n") == Reals{1.5, 3, 2, 4});

    CHECK_CONTAINS(refusal_of("1 1 1\n0 1 1\n"), "A:2: the row index is 0");
    CHECK_CONTAINS(refusal_of("1 1 1\n2 2\n"), "A:2: this line has 2 numbers");
    CHECK_CONTAINS(refusal_of("1,1,1\n2,,2\n"), "A:2: the value \"\"");
    for (const char* text : {"1,5\n2,5\n", "1 1 2,5\n", "1;1;2,5\n", "1,234.5\n"})
        CHECK_CONTAINS(refusal_of(text), "comma");
    CHECK_CONTAINS(refusal_of("2 2 1\n1 1 1\n"), "A:1: this looks like the size line");
    CHECK_CONTAINS(refusal_of("4 1 1\n1 4 1\n1 1 4\n"), "triplets or a dense matrix");
    CHECK_CONTAINS(refusal_of("1\r\n2\r#DIV/0!\n"), "A:3: the value \"#DIV/0!\"");
    CHECK_CONTAINS(refusal_of("1\n50%\n"), "A:2: the value \"50%\"");
    CHECK_CONTAINS(refusal_of(std::string("\xFF\xFE"
                                          "1\0",
                                          4)),
                   "UTF-16");
    CHECK_CONTAINS(refusal([] { vectors_in("1 5\n2 5\n3 5\n"); }), "counts the lines");
}

std::string npy(std::string_view type, std::string_view shape, std::string_view items) {
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}}}\n", type, shape);
    return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + std::string(items);
}

TEST_CASE(".npy: item types, and damage") {
    CHECK(entries_of(npy(">i2", "(2, 2)", big_endian<std::int16_t>({1, -2, 3, 4}))) == Reals{1, -2, 3, 4});
    CHECK(entries_of<ComplexDouble>(npy(">c8", "(1,)", big_endian({1.5F, 2.0F}))) == Complexes{{1.5, 2}});
    CHECK_CONTAINS(refusal_of(npy("<f8", "(900000000000,)", "")), "cut short");
    CHECK_CONTAINS(refusal_of(npy("|u1", "(1,)", "ab")), "more bytes follow");
    CHECK_CONTAINS(refusal_of(npy("|u1", "(1, 1, 1)", "a")), "3 dimensions");
    CHECK_CONTAINS(refusal_of(npy("|O", "()", "")), "save_npz");
    CHECK_CONTAINS(refusal_of(npy(">f8", "(1,)", big_endian({std::nan("")}))), "NaN");
}

using Members = std::vector<std::pair<std::string, std::string>>;

std::string zipped(const Members& members) {
    const Scratch scratch;
    OutputFile file(scratch.path("A"));
    Packer out(file, true);
    for (const auto& [name, bytes] : members) {
        out.start_member(name, bytes.size());
        out.write(bytes);
    }
    out.finish();
    file.commit();
    return contents_of(scratch.path("A"));
}

TEST_CASE(".npz: each of SciPy's formats") {
    const auto integers = [](std::initializer_list<int> items) {
        return npy(">i4", fmt::format("({},)", items.size()), big_endian(items));
    };
    const auto npz = [&](std::string_view format, std::string_view shape, Members members) {
        members.insert(members.end(), {{"format.npy", npy("|S3", "()", format)},
                                       {"shape.npy", integers({2, 2})},
                                       {"data.npy", npy(">f8", shape, big_endian({1.0, 2.0, 3.0, 4.0}))}});
        return zipped(members);
    };
    const Members compressed{{"indptr.npy", integers({0, 2, 4})}, {"indices.npy", integers({1, 0, 1, 1})}};
    CHECK(entries_of(npz("csr", "(4,)", compressed)) == Reals{2, 1, 0, 7});
    CHECK(entries_of(npz("csc", "(4,)", compressed)) == Reals{2, 0, 1, 7});
    CHECK(entries_of(npz("coo", "(4,)", {{"row.npy", integers({1, 1, 0, 0})}, {"col.npy", integers({0, 1, 0, 1})}})) ==
          Reals{3, 4, 1, 2});
    CHECK(entries_of(npz("bsr", "(2, 2, 1)", {{"indptr.npy", integers({0, 2})}, {"indices.npy", integers({0, 1})}})) ==
          Reals{1, 3, 2, 4});
    CHECK(entries_of(npz("dia", "(2, 2)", {{"offsets.npy", integers({0, 1})}})) == Reals{1, 4, 0, 2});
    CHECK_CONTAINS(refusal_of(npz("csr", "(4,)", {{"indptr.npy", integers({0, 5, 4})}})), "indptr must");
    CHECK_CONTAINS(refusal_of(npz("coo", "(4,)", {{"row.npy", integers({1, 2, 0, 0})}})), "row[1] is 2");
}

TEST_CASE("an archive of the SuiteSparse collection gives its matrix and right-hand side") {
    const Scratch scratch;
    std::filesystem::create_directory(scratch.path("m"));
    scratch.write("m/m.mtx", general("1 1 1\n1 1 2\n"));
    scratch.write("m/m_b.mtx", market("array real general", "1 1\n6\n"));
    scratch.write("m/m_x.mtx", market("array real general", "1 1\n3\n"));
    scratch.write("m/README.txt", "words");
    REQUIRE(std::system(fmt::format("cd '{}' && tar czf m.tar.gz m", scratch.path()).c_str()) == 0);
    const std::string packed = contents_of(scratch.path("m.tar.gz"));
    CHECK(entries_of(packed) == Reals{2});
    CHECK(values_of(read(packed).rhs) == Reals{6});
    CHECK_CONTAINS(refusal_of(with_bad_checksum(packed)), "damaged");
    // The archive ends long before the checksum.
    REQUIRE(std::system(fmt::format("cd '{}' && tar -b 4000 -cf m.tar m", scratch.path()).c_str()) == 0);
    CHECK_CONTAINS(refusal_of(with_bad_checksum(gzipped(contents_of(scratch.path("m.tar"))))), "damaged");
    CHECK_CONTAINS(refusal_of(zipped({{"a.mtx", general("0 0 0")}, {"c.mtx", general("0 0 0")}})), "also holds \"a\"");
    CHECK_CONTAINS(refusal_of(zipped({{"a.mtx", general("1 1 1\n2 1 1")}})), "A(a.mtx):3:");
    CHECK_CONTAINS(refusal_of(zipped({{"notes.txt", "words"}})), "no matrix");
}

TEST_CASE("an archive's right-hand side is taken in any format, and never silently left out") {
    const Scratch scratch;
    const auto b_of = [&](Members members, Options options = {}) {
        members.emplace_back("A.mtx", general("2 2 2\n1 1 2\n2 2 2\n"));
        options.set("problem.matrix", scratch.write("A.zip", zipped(members)));
        return std::get<0>(app::load_problem(options).system).b.value;
    };
    for (const char* name : {"A_b.txt", "A_rhs1.dat", "b.csv", "rhs"})
        CHECK(b_of({{name, "10\n20\n"}, {"._A_b.txt", "other"}}) == Reals{10, 20});
    for (const Members& members :
         {Members{{"A_b.txt", "10\nx\n"}}, Members{{"K_b.txt", "1\n2\n"}},
          Members{{"A_b.txt", "1\n2\n"}, {"b.txt", "3\n4\n"}}, Members{{"b.txt", "1 2\n3 4\n"}}}) {
        CHECK_CONTAINS(refusal([&] { b_of(members); }), "name the right-hand side with problem.rhs");
        CHECK(b_of(members, {{"problem.rhs", "row_sums"}}) == Reals{2, 2});
    }
    CHECK(vectors_in(zipped({{"b.txt", "1\n2\n"}})) == Reals{1, 2});
}

TEST_CASE("Octave's text: one variable, of the type and size that its header gives") {
    const std::string sparse =
        "# name: K\n# type: sparse matrix\n# nnz: 2\n# rows: 3\n# columns: 1\n1 1 4\n2 1 5\n\n\n";
    const std::string dense = "# name: D\n# type: matrix\n# rows: 2\n# columns: 3\n 1 1 4\n 2 2 5\n";
    CHECK(vectors_in("# Created by Octave 9.2.0\n" + sparse) == Reals{4, 5, 0});
    CHECK(entries_of(dense) == Reals{1, 1, 4, 2, 2, 5});
    CHECK(entries_of<ComplexDouble>("# name: z\n# type: complex matrix\n# rows: 1\n# columns: 2\n (1,2) (3,-4)\n") ==
          Complexes{{1, 2}, {3, -4}});
    CHECK(entries_of("# name: mine\n# type: triplets\n1 2 3\n") == Reals{0, 3});
    CHECK_CONTAINS(refusal_of(sparse + dense), "A:10: this Octave file holds more than one variable");
    CHECK_CONTAINS(refusal_of(sparse.substr(0, sparse.find("2 1 5"))), "ends after 1 of its 2");
    CHECK_CONTAINS(refusal_of(sparse + "3 1 6\n"), "more values");
    CHECK_CONTAINS(refusal_of("# Created by Octave\n# name: r\n# type: double_range\n1 9 1\n"), "double_range");
}

TEST_CASE("other programs' formats are refused by name") {
    const char* five_columns = "1,1, 1,1,  1.0e+36\n1,2, 1,1,  1.6e+10\n";
    CHECK_CONTAINS(refusal_of(five_columns), "Abaqus");
    CHECK(vectors_in(five_columns).size() == 10);
    CHECK_CONTAINS(refusal_of("0 1 0 1\n0 0 4.5\n1 1 7.4\n"), "hypre");
    CHECK_CONTAINS(refusal([] { vectors_in("0 3\n0 1.5\n1 2.5\n2 3.5\n3 4.5\n"); }), "hypre");
    CHECK_CONTAINS(refusal_of("MATLAB 5.0 MAT-file, Platform: GLNXA64" + std::string(9, '\0')), "MATLAB MAT-file");
}

TEST_CASE("PETSc binary: dense matrices, and complex single precision") {
    CHECK(entries_of(big_endian({1211216, 2, 2, -1}) + big_endian({1.0, 2.0, 3.0, 4.0})) == Reals{1, 2, 3, 4});
    std::mt19937 random(4);
    std::normal_distribution<double> normal;
    std::string pairs = big_endian({1211214, 40}) + big_endian({1.5F, -2.0F});
    std::string doubles = big_endian({1211214, 39});
    for (int k = 0; k < 39; ++k) {
        pairs += big_endian({static_cast<float>(normal(random)), static_cast<float>(normal(random))});
        doubles += big_endian({normal(random)});
    }
    const Scratch scratch;
    const auto load = [&](const char* type) {
        return app::load_matrix({{"problem.matrix", scratch.write("b", pairs)}, {"problem.petsc_values", type}});
    };
    CHECK_CONTAINS(refusal_of(pairs), "problem.petsc_values");
    CHECK(std::get<Csr<ComplexDouble>>(load("complex_single").matrix).value[0] == ComplexDouble(1.5, -2));
    CHECK(load("double").matrix.index() == 0);
    CHECK_CONTAINS(refusal([&] { load("single"); }), "have 8");
    CHECK(read(doubles).notes.empty());
    CHECK_CONTAINS(read(big_endian({1211214, 1}) + big_endian({4.0F, 0.0F})).notes.at(0), "complex single");
}

TEST_CASE("problem.mirror completes one triangle") {
    const Scratch scratch;
    const auto mirrored_from = [&](std::string_view text, const char* how) {
        return as_dense(
            app::load_matrix({{"problem.matrix", scratch.write("A", text)}, {"problem.mirror", how}}).matrix);
    };
    CHECK(values_of(mirrored_from(general("2 2 3\n1 1 4\n1 2 3\n2 1 0\n"), "true")) == Reals{4, 3, 3, 0});
    CHECK_CONTAINS(refusal([&] { mirrored_from("1 2 3\n2 1 3\n", "true"); }), "A(1,2) and A(2,1)");
    const char* complex = "2 1 3 4\n2 2 1 0\n";
    CHECK_CONTAINS(refusal([&] { mirrored_from(complex, "true"); }), "symmetric or hermitian");
    CHECK(std::get<1>(mirrored_from(complex, "hermitian")).value == Complexes{0, {3, 4}, {3, -4}, 1});
    CHECK(std::get<1>(mirrored_from(complex, "symmetric")).value == Complexes{0, {3, 4}, {3, 4}, 1});
}

TEST_CASE("a triangle of entries or of blocks is solved only once problem.mirror says what it means") {
    constexpr int size = 24;
    const int block = GENERATE(1, 2, 3, 12);
    const bool is_upper = GENERATE(true, false);
    CAPTURE(block, is_upper);
    Reals whole;
    Reals half;
    std::string triplets;
    for (int column = 0; column < size; ++column) {
        for (int row = 0; row < size; ++row) {
            const bool is_stored = is_upper ? row / block <= column / block : row / block >= column / block;
            whole.push_back(1 + row * column);
            half.push_back(is_stored ? whole.back() : 0);
            if (is_stored) triplets += fmt::format("{} {} {}\n", row + 1, column + 1, whole.back());
        }
    }
    const Scratch scratch;
    Options options{{"problem.matrix", scratch.write("A", triplets)}};
    const auto solved = [&] { return values_of(as_dense(AnyCsr(std::get<0>(app::load_problem(options).system).a))); };
    CHECK_CONTAINS(refusal(solved), is_upper ? "only the upper triangle" : "only the lower triangle");
    CHECK(values_of(as_dense(app::load_matrix(options).matrix)) == half);
    options.set("problem.mirror", "false");
    CHECK(solved() == half);
    options.set("problem.mirror", "true");
    CHECK(solved() == whole);
}

TEST_CASE("diagonal matrices, and blocks that are not symmetric, are no triangles") {
    const Scratch scratch;
    for (const char* text : {"1 1 1\n2 2 1\n", "1 2 5\n2 1 5\n3 3 1\n4 4 1\n", "1 2 5\n2 1 6\n1 3 1\n4 4 1\n"})
        CHECK(refusal([&] { app::load_problem({{"problem.matrix", scratch.write("A", text)}}); }) == "(accepted)");
}

TEMPLATE_TEST_CASE("what is written reads back to the bit", "", double, ComplexDouble) {
    const std::string name = GENERATE("A.mtx", "A.MTX.gz", "A.npy", "A.npz", "A.petsc", "A.petsc.zst");
    const Index columns = GENERATE(0, 1, 150);
    CAPTURE(name, columns);
    std::mt19937_64 random(5);
    const auto number = [&] { return random() % 4 == 0 ? 0 : std::bit_cast<double>(random() & ~(1ULL << 52)); };
    Dense<TestType> written{170, columns, std::vector<TestType>(170 * columns)};
    for (TestType& value : written.value) value = value_from<TestType>(number);

    const Scratch scratch;
    for (const FileContents& contents : {FileContents{AnyDense(written)}, FileContents{as_sparse(AnyDense(written))}}) {
        OutputFile file(scratch.path(name));
        write_contents(file, contents);
        file.commit();
        const AnyDense back = read_vectors(scratch.path(name)).vectors;
        CHECK(shape_of(back) == std::pair(written.rows, columns));
        if (columns > 0) CHECK(std::ranges::equal(std::get<Dense<TestType>>(back).value, written.value));
    }
}

TEST_CASE("public samples have the products that SciPy found") {
    const char* data = std::getenv("KRYLITE_DATA");
    if (data == nullptr) return;
    const std::string table = contents_of(std::filesystem::path(data) / "formats.csv");
    const std::vector<std::string_view> lines = split(table, "\r\n");
    REQUIRE(lines.size() > 1);
    for (std::size_t line = 1; line < lines.size(); ++line) {
        const std::vector<std::string_view> fields = split(lines[line], ",");
        INFO(lines[line]);
        const auto norm_of_product = [](const auto& a) {
            double squares = 0;
            for (Index row = 0; row < a.rows; ++row) {
                ComplexDouble sum = 0;
                for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k)
                    sum += a.value[k] * (1 + a.column[k] % 7 / 7.0);
                squares += std::norm(sum);
            }
            return std::sqrt(squares);
        };
        const double norm = std::visit(norm_of_product, read_matrix(std::filesystem::path(data) / fields[0]).matrix);
        CHECK(std::abs(norm / parse_number(fields.back()).value() - 1) < 1e-12);
    }
}

}  // namespace
}  // namespace krylite::io
