#include <limits>
#include <numeric>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

template <class T>
struct Example {
    std::string name;
    Sparse<T> a;
    bool has_structure = false;
};

template <class T>
Sparse<T> with_identity_rows(Sparse<T> a, int every) {
    a.prune([=](auto i, auto j, T) { return i % every != 0 || i == j; });
    return a;
}

/// Keeps the unknowns `kept`, in that order.
template <class T>
Sparse<T> restricted(const Sparse<T>& a, const std::vector<int>& kept) {
    Entries<T> ones;
    for (const int i : kept) ones.emplace_back(int(ones.size()), i, 1);
    const Sparse<T> pick = from_entries(int(kept.size()), int(a.rows()), ones);
    return Sparse<T>(pick * a) * Sparse<T>(pick.transpose());
}

/// Cuts a different amount off each line of a grid.
template <class T>
Sparse<T> masked(const Sparse<T>& a, int line) {
    std::vector<int> kept;
    for (int i = 0; i < a.rows(); ++i) {
        if (i % line >= i / line % 7) kept.push_back(i);
    }
    return restricted(a, kept);
}

template <class T>
Sparse<T> shuffled(const Sparse<T>& a) {
    std::vector<int> order(a.rows());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(3));
    return restricted(a, order);
}

template <class T>
Sparse<T> in_blocks(const Sparse<T>& a, int size) {
    Entries<T> entries;
    for (int i = 0; i < a.rows(); ++i) {
        for (typename Sparse<T>::InnerIterator entry(a, i); entry; ++entry) {
            for (int e = 0; e < size * size; ++e)
                entries.emplace_back(i * size + e / size, entry.col() * size + e % size, entry.value() + T(e));
        }
    }
    return from_entries(int(a.rows()) * size, int(a.cols()) * size, entries);
}

template <class T>
std::vector<Example<T>> examples() {
    const Sparse<T> grid = grid_matrix<T>(13, 11, 9, 5);
    const int n = int(grid.rows());
    return {
        {"1 x 1", from_entries<T>(1, 1, {{0, 0, 3}}), true},
        {"no entries", Sparse<T>(5, 7), true},
        {"no rows", Sparse<T>(0, 0), true},
        {"constant stencil", grid_matrix<T>(17, 9, 7), true},
        {"varying stencil", grid, true},
        {"unsymmetric stencil", grid_matrix<T>(33, 31, 1, 2, 0.7), true},
        {"stencil with identity rows", with_identity_rows(grid, 13), true},
        {"stencil with stray rows", grid + random_matrix<T>(n, n, [](int i) { return i % 97 == 5 ? 3 : 0; }), true},
        {"empty rows", random_matrix<T>(1001, 1001, [](int i) { return i % 3 == 0 || i > 900 ? 0 : i % 11; })},
        {"one very long row", random_matrix<T>(301, 30011, [](int i) { return i == 77 ? 20000 : 3; })},
        {"long tail", random_matrix<T>(2503, 2503, [](int i) { return 2000 / (1 + i * 37 % 2503); })},
        {"tall", random_matrix<T>(4099, 35, [](int i) { return i % 4; })},
        {"nearly full", random_matrix<T>(70, 70, [](int) { return 150; })},
    };
}

template <class T>
void check_products(Product<T>& product, const Sparse<T>& a) {
    const Dense<T> x = random_vector<T>(a.cols());
    const Dense<T> exact = a * x;
    Dense<T> y = Dense<T>::Constant(a.rows(), std::numeric_limits<double>::quiet_NaN());
    product.apply(in(x), out(y));
    CHECK(relative_error(y, exact) < 1e-13);

    const Dense<T> factors = random_vector<T>(2, 5);
    y = random_vector<T>(a.rows(), 2);
    const Dense<T> updated = factors[0] * exact + factors[1] * y;
    product.apply(in(x), out(y), factors[0], factors[1]);
    CHECK(relative_error(y, updated) < 1e-13);

    const Csr<T> back = product.to_matrix().to_host();
    const Csr<T> kept = to_csr<T>(a.pruned());
    CHECK((back.row_start == kept.row_start && back.column == kept.column && back.value == kept.value));

    constexpr int count = 11;
    const Dense<T> xs = random_vector<T>(a.cols() * count, 3);
    Dense<T> ys(a.rows() * count);
    product.apply(in(xs), out(ys));
    for (int c = 0; c < count; ++c) {
        const Dense<T> column = xs.segment(c * a.cols(), a.cols());
        CHECK(relative_error<T>(ys.segment(c * a.rows(), a.rows()), a * column) < 1e-13);
    }
}

}  // namespace

TEMPLATE_TEST_CASE("Every format and kernel multiplies like Eigen", "[product]", double, ComplexDouble) {
    for (const Example<TestType>& example : examples<TestType>()) {
        const Matrix<TestType> a = upload(example.a);
        for (const Storage& storage : storages) {
            INFO(example.name << ", " << storage.settings);
            try {
                Product<TestType> product(a, options(storage.settings));
                check_products(product, example.a);
            } catch (const Error& error) {
                CHECK((storage.needs_structure && !example.has_structure));
                CHECK_CONTAINS(error.what(), "does not suit");
            }
        }
    }
}

TEST_CASE("Products in device memory repeat bit for bit", "[product]") {
    const Sparse<double> a = random_matrix<double>(9001, 9001, [](int i) { return i % 1000 == 0 ? 3000 : i % 9; });
    const Matrix<double> matrix = upload(a);
    const Vector<double> x(context(), in(random_vector<double>(a.cols())));
    for (const Storage& storage : storages) {
        if (storage.needs_structure || storage.settings.ends_with("cusparse") || storage.settings.ends_with("=ell") ||
            storage.settings.ends_with("dense"))
            continue;
        INFO(storage.settings);
        Vector<double> first(context(), in(random_vector<double>(a.rows(), 2)));
        Vector<double> second(context(), in(random_vector<double>(a.rows(), 3)));
        Product<double>(matrix, options(storage.settings)).apply(x, first);
        Product<double>(matrix, options(storage.settings)).apply(x, second);
        CHECK(first.to_host() == second.to_host());
    }
}

TEMPLATE_TEST_CASE("Each lossless saving multiplies like Eigen", "[product]", double, ComplexDouble) {
    using T = TestType;
    const Sparse<T> constant = grid_matrix<T>(19, 17, 15);
    const Sparse<T> varying = grid_matrix<T>(19, 17, 15, 5);
    const Sparse<T> strays = random_matrix<T>(4845, 4845, [](int i) { return i % 97 == 5 ? 3 : 0; });
    const auto check = [](const Sparse<T>& a, const std::string& settings) {
        INFO(a.rows() << " rows, " << settings);
        Product<T> product(upload(a), options(settings));
        check_products(product, a);
    };
    for (const std::string format : {"storage.format=dia", "storage.format=stencil"}) {
        for (const auto& [a, values] : {std::pair(constant, "table"), std::pair(varying, "half")}) {
            const std::string settings = format + " storage.values=" + values;
            check(a, settings);
            check(a + strays, settings);
            check(with_identity_rows(a, 57), settings);
            check(a.topRows(3001), settings.ends_with("half") ? format : settings);
            if (format.ends_with("stencil")) check(masked(a, 19), settings);
        }
    }
    for (int size = 1; size <= 8; ++size) {
        const Sparse<T> nodes = random_matrix<T>(101, 67, [](int i) { return i == 40 ? 300 : i % 5; });
        Sparse<T> a = in_blocks(nodes, size);
        check(a, "storage.format=bsr");
        CHECK(Product<T>(upload(a), options("storage.format=bsr")).report().choices.at("storage.block_size") ==
              std::to_string(size));
        a.prune([](auto i, auto j, T) { return (i + 3 * j) % 7 != 0; });
        check(a, "storage.format=bsr storage.block_size=" + std::to_string(size));
    }
    check(random_matrix<T>(1500, 300007, [](int i) { return i / 256 == 2 ? 2
                                                            : i % 9 == 0 ? 1
                                                                         : 0; }),
          "storage.format=sell storage.column_bits=16");
    for (const char* order : {"storage.renumber=rcm", "storage.renumber=clusters"}) {
        check(shuffled(varying), order);
        check(random_matrix<T>(3001, 3001, [](int i) { return i % 3; }), order);
    }
}

TEST_CASE("auto keeps most of its gain on spoiled stencils", "[storage]") {
    constexpr int side = 96;
    const auto bytes_of = [](const Sparse<double>& a) {
        return double(Product<double>(upload(a)).report().bytes) / double(a.nonZeros());
    };
    // CSR takes more than 12 bytes an entry.
    for (const auto& [contrast, most_bytes] : {std::pair(0.0, 2.0), std::pair(5.0, 6.5)}) {
        INFO("contrast " << contrast);
        const Sparse<double> grid = grid_matrix<double>(side, side, side, contrast);
        const int n = int(grid.rows());
        CHECK(bytes_of(grid) < most_bytes - 1.5);
        CHECK(bytes_of(with_identity_rows(grid, side)) < most_bytes);
        CHECK(bytes_of(grid + random_matrix<double>(n, n, [](int i) { return i % 997 == 5 ? 3 : 0; })) < most_bytes);
        CHECK(bytes_of(masked(grid, side)) < most_bytes + 1);
    }
}

TEST_CASE("auto renumbers a badly numbered mesh, and no other", "[storage]") {
    const Sparse<double> grid = grid_matrix<double>(64, 64, 64, 5);
    const Sparse<double> scrambled = shuffled(grid);
    Product<double> product(upload(scrambled));
    CHECK(product.report().choices.at("storage.renumber") == "rcm");
    check_products(product, scrambled);
    CHECK(Product<double>(upload(grid)).report().choices.at("storage.renumber") == "none");
}

// It needs 60 GB on the device, so it runs only when asked for: test_sparse [huge]
TEST_CASE("A matrix with more than 2^31 non-zeros multiplies correctly", "[.][huge]") {
    constexpr int rows = 34'000'001;
    constexpr int columns = 64;
    const Dense<double> left = random_vector<double>(rows);
    const Dense<double> right = random_vector<double>(columns, 2);
    const Dense<double> x = random_vector<double>(columns, 3);
    Csr<double> column{rows, 1, std::vector<Offset>(rows + 1), std::vector<Index>(rows), {left.begin(), left.end()}};
    std::iota(column.row_start.begin(), column.row_start.end(), 0);
    const Matrix<double> a =
        multiply(Matrix<double>(context(), column.view()), upload<double>(right.transpose().sparseView()));
    REQUIRE(a.nonzeros() > INT32_MAX);
    const Dense<double> exact = left * right.dot(x);
    for (const char* settings :
         {"", "storage.kernel=merge_path", "storage.kernel=sub_warp", "storage.kernel=work_queue", "storage.format=coo",
          "storage.format=ell", "storage.format=sell", "storage.format=bsr"}) {
        INFO(settings);
        Dense<double> y(rows);
        Product<double>(a, options(settings)).apply(in(x), out(y));
        CHECK(relative_error(y, exact) < 1e-13);
    }
}

TEST_CASE("What cannot run as named is refused with the reason", "[storage]") {
    constexpr int n = 1 << 20;
    const Matrix<double> arrow = upload(random_matrix<double>(n, n, [](int i) { return i == 0 ? n / 2 : 0; }));
    CHECK_CONTAINS(refusal([&] { Product<double>(arrow, options("storage.format=ell")); }, Fault::machine), "padding");
    CHECK_CONTAINS(refusal([&] { Product<double>(arrow, options("storage.format=dia storage.kernel=warp_per_row")); }),
                   "no kernel warp_per_row");
}

TEST_CASE("Bad arrays are refused", "[matrix]") {
    const auto refusal_of = [](const Csr<double>& a) { return refusal([&] { Matrix<double>(context(), a.view()); }); };
    CHECK_CONTAINS(refusal_of({2, 2, {0, 1, 2}, {0, 2}, {1, 1}}), "out of the range");
    CHECK_CONTAINS(refusal_of({2, 2, {0, 2, 2}, {1, 0}, {1, 1}}), "ascend");
    CHECK_CONTAINS(refusal_of({2, 2, {0, 2, 1}, {0, 1}, {1, 1}}), "row_start[1]");
    CHECK_CONTAINS(refusal_of({2, 2, {1, 2, 3}, {0, 0, 1}, {1, 1, 1}}), "must be 0");
    CHECK_CONTAINS(refusal_of({2, 2, {0, 1, 2}, {0, 1}, {1, std::numeric_limits<double>::infinity()}}), "A(2,2)");

    Product<double> product(upload(grid_matrix<double>(3, 1, 1)));
    std::vector<double> x(3), y(4);
    CHECK_CONTAINS(refusal([&] { product.apply(x, y); }), "sizes differ");
    CHECK_CONTAINS(refusal([&] { product.apply(x, x); }), "overlap");
}

}  // namespace krylite::test
