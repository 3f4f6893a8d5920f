#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

template <class T>
struct Named {
    std::string name;
    Sparse<T> a;
};

template <class T>
std::vector<Named<T>> shapes() {
    return {
        {"no rows", Sparse<T>(0, 0)},
        {"no columns", Sparse<T>(3, 0)},
        {"no entries", Sparse<T>(5, 7)},
        {"1 x 1", from_entries<T>(1, 1, {{0, 0, 3}})},
        {"stencil", grid_matrix<T>(23, 19, 17, 2, 0.5)},
        {"mostly empty rows", random_matrix<T>(9001, 700, [](int i) { return i % 601 < 2 || i == 4000 ? i % 13 : 0; })},
        {"every length", random_matrix<T>(301, 5003, [](int i) { return 2 * i; })},
        {"one very long row", random_matrix<T>(41, 200003, [](int i) { return i == 7 ? 150000 : i % 4; })},
        {"tall", random_matrix<T>(2099, 35, [](int i) { return i % 4; })},
    };
}

/// The same pattern, columns ascending, and values within `tolerance` of the largest.
template <class T>
void check_same(const Matrix<T>& matrix, const Sparse<T>& expected, double tolerance = 0) {
    const Csr<T> found = matrix.to_host();
    const Csr<T> exact = to_csr(expected);
    REQUIRE(found.rows == exact.rows);
    REQUIRE(found.columns == exact.columns);
    REQUIRE((found.row_start == exact.row_start));
    REQUIRE((found.column == exact.column));
    double largest = 0;
    double error = 0;
    for (std::size_t k = 0; k < exact.value.size(); ++k) {
        largest = std::max(largest, std::abs(exact.value[k]));
        error = std::max(error, std::abs(found.value[k] - exact.value[k]));
    }
    CHECK(error <= tolerance * largest);
}

std::vector<Index> shuffled(Eigen::Index size, unsigned seed) {
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(seed));
    return order;
}

template <class T>
Entries<T> entries_of(const Sparse<T>& a) {
    Entries<T> entries;
    for (int i = 0; i < a.rows(); ++i) {
        for (typename Sparse<T>::InnerIterator entry(a, i); entry; ++entry)
            entries.emplace_back(i, entry.col(), entry.value());
    }
    return entries;
}

template <class T>
void check_multiply(const Sparse<T>& a, const Sparse<T>& b) {
    const Matrix<T> product = multiply(upload(a), upload(b));
    check_same<T>(product, a * b, 1e-13);
    CHECK((multiply(upload(a), upload(b)).to_host().value == product.to_host().value));
}

Matrix<double> small(int rows, int columns, const Entries<double>& entries) {
    return upload(from_entries(rows, columns, entries));
}

}  // namespace

TEMPLATE_TEST_CASE("transposes match Eigen", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    for (const auto& [name, a] : shapes<T>()) {
        INFO(name);
        check_same<T>(transpose(upload(a)), a.transpose());
        check_same<T>(conjugate_transpose(upload(a)), a.adjoint());
    }
}

TEMPLATE_TEST_CASE("a product applies each operation to a dense block", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    const Sparse<T> a = random_matrix<T>(211, 97, [](int i) { return i % 9; });
    const std::pair<Operation, Sparse<T>> cases[] = {
        {Operation::none, a}, {Operation::transpose, a.transpose()}, {Operation::conjugate_transpose, a.adjoint()}};
    for (const auto& [op, m] : cases) {
        constexpr int count = 10;
        const Dense<T> x = random_vector<T>(m.cols() * count);
        const Dense<T> factors = random_vector<T>(2, 5);
        Dense<T> y = random_vector<T>(m.rows() * count, 2);
        Dense<T> exact = factors[1] * y;
        for (int c = 0; c < count; ++c) {
            const Dense<T> column = x.segment(c * m.cols(), m.cols());
            exact.segment(c * m.rows(), m.rows()) += factors[0] * Dense<T>(m * column);
        }
        Product<T>(upload(a), op).apply(in(x), out(y), factors[0], factors[1]);
        CHECK(relative_error(y, exact) < 1e-13);
    }
}

TEMPLATE_TEST_CASE("permutations move every entry to its place", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    for (const auto& [name, a] : shapes<T>()) {
        INFO(name);
        const std::vector<Index> rows = shuffled(a.rows(), 1);
        const std::vector<Index> columns = shuffled(a.cols(), 2);
        Entries<T> scattered = entries_of(a);
        for (auto& entry : scattered) entry = {rows[entry.row()], columns[entry.col()], entry.value()};
        const Matrix<T> b = upload(from_entries(int(a.rows()), int(a.cols()), scattered));
        check_same(permute(b, rows, Vector<Index>(context(), columns)), a);
    }
}

TEMPLATE_TEST_CASE("sums match Eigen", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    const Dense<T> f = random_vector<T>(2, 5);
    for (const auto& [name, a] : shapes<T>()) {
        INFO(name);
        const int most = a.cols() > 0 ? 30 : 1;
        const Sparse<T> b =
            random_matrix<T>(int(a.rows()), int(a.cols()), [=](int i) { return (i + 1) * 7 % most; }, 9);
        const Sparse<T> both = a + b;
        for (const auto& [left, right] : {std::pair(&a, &b), {&b, &a}, {&a, &a}, {&a, &both}}) {
            check_same<T>(add(f[0], upload(*left), f[1], upload(*right)), f[0] * *left + f[1] * *right, 1e-14);
        }
    }
}

TEMPLATE_TEST_CASE("sparse products match Eigen and repeat", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    for (const auto& [name, a] : shapes<T>()) {
        INFO(name);
        check_multiply(a, random_matrix<T>(int(a.cols()), 30011, [](int i) { return i % 5; }, 3));
        check_multiply(
            random_matrix<T>(50, int(a.rows()), [rows = a.rows()](int i) { return rows > 0 ? i : 0; }, 4), a);
    }
    const Sparse<T> grid = grid_matrix<T>(23, 19, 17, 2, 0.5);
    check_multiply(grid, grid);
}

TEST_CASE("a sparse product is right on both sides of each length at which its method changes", "[toolkit]") {
    Entries<double> a;
    Entries<double> b;
    int rows = 0;
    for (const int length : {1, 32, 33, 96, 97, 256, 257, 512, 513, 2048, 2049}) {
        for (int k = 0; k < length; ++k) {
            b.emplace_back(2 * rows, 3 * k, k + 1);
            b.emplace_back(2 * rows + 1, 3 * (k / 2), length);
        }
        a.emplace_back(rows, 2 * rows, 2);
        a.emplace_back(rows, 2 * rows + 1, -1);
        ++rows;
    }
    check_multiply(from_entries(rows, 2 * rows, a), from_entries(2 * rows, 7000, b));
}

TEMPLATE_TEST_CASE("a Multiplier takes new values, and no new pattern", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    const Sparse<T> first = grid_matrix<T>(9, 8, 7);
    const Sparse<T> second = grid_matrix<T>(9, 8, 7, 5, 0.3);
    const Multiplier<T> multiplier(upload(first), upload(first));
    const Matrix<T> kept = multiplier.multiply(upload(first), upload(second));
    check_same<T>(multiplier.multiply(upload(second), upload(second)), second * second, 1e-14);
    check_same<T>(kept, first * second, 1e-14);
    const Matrix<T> other = upload(grid_matrix<T>(7, 8, 9));
    CHECK_CONTAINS(refusal([&] { return multiplier.multiply(other, upload(first)); }), "pattern of A");
    CHECK_CONTAINS(refusal([&] { return multiplier.multiply(upload(first), other); }), "pattern of B");
}

TEMPLATE_TEST_CASE("triplets are summed in the order given", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    for (const auto& [name, a] : shapes<T>()) {
        INFO(name);
        const Entries<T> entries = entries_of(a);
        const Dense<T> value = random_vector<T>(2 * a.nonZeros());
        std::vector<Index> row;
        std::vector<Index> column;
        std::map<std::pair<int, int>, T> sums;
        std::mt19937 random(3);
        for (const T& term : value) {
            const auto& entry = entries[random() % entries.size()];
            row.push_back(entry.row());
            column.push_back(entry.col());
            sums[{entry.row(), entry.col()}] += term;
        }
        Entries<T> summed;
        for (const auto& [place, sum] : sums) summed.emplace_back(place.first, place.second, sum);
        const auto rows = Index(a.rows());
        const auto columns = Index(a.cols());
        const Sparse<T> exact = from_entries(rows, columns, summed);
        check_same(from_triplets<T>(context(), {rows, columns, row, column, in(value)}), exact);
        const Vector<Index> resident_row(context(), row);
        const Vector<T> resident_value(context(), in(value));
        check_same(from_triplets<T>(context(), {rows, columns, resident_row, column, resident_value}), exact);
    }
}

TEMPLATE_TEST_CASE("triangular solves find a manufactured solution", "[toolkit]", double, ComplexDouble) {
    using T = TestType;
    const auto part = GENERATE(Triangular::lower, Triangular::upper, Triangular::unit_lower, Triangular::unit_upper);
    const bool lower = part == Triangular::lower || part == Triangular::unit_lower;
    const bool unit = part == Triangular::unit_lower || part == Triangular::unit_upper;
    const Sparse<T> ragged = random_matrix<T>(3001, 3001, [](int i) { return i == 1500 ? 4000 : i % 7; });
    for (const Sparse<T>& full : {Sparse<T>(0, 0), grid_matrix<T>(13, 11, 9, 2, 0.5), made_dominant(ragged, false)}) {
        const Sparse<T> a = T(0.05) * full;
        const auto n = int(a.rows());
        Entries<T> entries = entries_of(a);
        std::erase_if(entries, [=](const auto& e) { return e.row() == e.col() ? unit : (e.row() > e.col()) != lower; });
        for (int i = 0; unit && i < n; ++i) entries.emplace_back(i, i, 1);
        const Sparse<T> triangle = from_entries(n, n, entries);

        TriangularSolver<T> solver(upload(a), part);
        const Dense<T> exact = random_vector<T>(2 * n);
        Dense<T> b(2 * n);
        for (const int first : {0, n}) b.segment(first, n) = Dense<T>(triangle * Dense<T>(exact.segment(first, n)));
        Dense<T> x = Dense<T>::Constant(2 * n, std::numeric_limits<double>::quiet_NaN());
        Vector<T> resident(context(), in(x));
        solver.solve(in(b), out(x));
        CHECK(relative_error(x, exact) < 1e-12);
        solver.solve(Vector<T>(context(), in(b)), resident);
        CHECK(std::ranges::equal(resident.to_host(), in(x)));
    }
}

TEST_CASE("the toolkit names what is wrong with its operands", "[toolkit]") {
    const Matrix<double> wide = small(2, 3, {{0, 0, 1}, {1, 2, 1e308}});
    const Matrix<double> square = small(3, 3, {{0, 0, 1}, {1, 0, 1}, {2, 2, 10}});
    CHECK_CONTAINS(refusal([&] { return add(1, wide, 1, square); }), "2 x 3 and 3 x 3");
    CHECK_CONTAINS(refusal([&] { return multiply(square, wide); }), "3 x 3 by 2 x 3");
    CHECK_CONTAINS(refusal([&] { return add(1, wide, 1, wide); }), "(2,3) of the sum overflows");
    CHECK_CONTAINS(refusal([&] { return add(NAN, wide, 1, wide); }), "must be finite");
    CHECK_CONTAINS(refusal([&] { return multiply(wide, square); }), "(2,3) of the product overflows");

    const Matrix<double> foreign(Context("cpu"), square.to_host());
    CHECK_CONTAINS(refusal([&] { return add(1, square, 1, foreign); }), "different contexts");
    CHECK_CONTAINS(refusal([&] { return multiply(foreign, square); }), "different contexts");
    CHECK_CONTAINS(refusal([&] { return Multiplier(square, square).multiply(foreign, foreign); }),
                   "different contexts");

    using Indices = std::vector<Index>;
    const auto permuted = [&](const Indices& rows, const Indices& columns) {
        return refusal([&] { return permute(wide, rows, columns); });
    };
    CHECK_CONTAINS(permuted({0, 1}, {0, 1}), "column_order has 2 numbers");
    CHECK_CONTAINS(permuted({0, 2}, {0, 1, 2}), "row_order[1] = 2 is out of the range");
    CHECK_CONTAINS(permuted({0, 1}, {-1, 1, 2}), "column_order[0] = -1 is out of the range");
    CHECK_CONTAINS(permuted({0, 1}, {1, 0, 1}), "column_order[2] = 1 is repeated");

    const auto assembled = [&](const Indices& row, const Indices& column, const std::vector<double>& value) {
        return refusal([&] { return from_triplets<double>(context(), {2, 3, row, column, value}); });
    };
    CHECK_CONTAINS(assembled({0, 1}, {0}, {1, 1}), "sizes differ");
    CHECK_CONTAINS(assembled({0, 2}, {0, 0}, {1, 1}), "row[1] = 2 is out of the range 0 to 1");
    CHECK_CONTAINS(assembled({0, 1}, {-1, 0}, {1, 1}), "column[0] = -1 is out of the range 0 to 2");
    CHECK_CONTAINS(assembled({0, 1}, {0, 0}, {1, NAN}), "value[1] is not finite");
    CHECK_CONTAINS(assembled({1, 1}, {0, 0}, {1e308, 1e308}), "(2,1) of the assembled matrix overflows");

    CHECK_CONTAINS(refusal([&] { return TriangularSolver(wide, Triangular::lower); }), "square");
    CHECK_CONTAINS(refusal([&] { return TriangularSolver(square, Triangular::upper); }), "A(2,2) is zero");
    TriangularSolver solver(square, Triangular::unit_lower);
    std::vector<double> three(3);
    std::vector<double> four(4);
    CHECK_CONTAINS(refusal([&] { solver.solve(three, four); }), "sizes differ");
    CHECK_CONTAINS(refusal([&] { solver.solve(three, three); }), "overlap");
}

}  // namespace krylite::test
