#include <limits>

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
        if (storage.needs_structure || storage.settings.ends_with("cusparse") || storage.settings.ends_with("=ell"))
            continue;
        INFO(storage.settings);
        Vector<double> first(context(), in(random_vector<double>(a.rows(), 2)));
        Vector<double> second(context(), in(random_vector<double>(a.rows(), 3)));
        Product<double>(matrix, options(storage.settings)).apply(x, first);
        Product<double>(matrix, options(storage.settings)).apply(x, second);
        CHECK(first.to_host() == second.to_host());
    }
}

TEST_CASE("A symmetric stencil is stored in half, also with identity rows", "[storage]") {
    const Sparse<double> grid = grid_matrix<double>(50, 40, 30, 5);
    const StorageReport full =
        Product<double>(upload(grid), options("storage.format=dia storage.values=full")).report();
    for (const Sparse<double>& a : {grid, with_identity_rows(grid, 50)}) {
        const StorageReport chosen = Product<double>(upload(a)).report();
        CHECK(chosen.choices.at("storage.format") == "dia");
        CHECK(chosen.choices.at("storage.values") == "half");
        CHECK(double(chosen.bytes) < 0.62 * double(full.bytes));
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
