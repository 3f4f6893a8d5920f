#include "apps/inspect/statistics.hpp"

#include <Eigen/Core>

#include "apps/inspect/product_check.hpp"
#include "apps/inspect/sparsity_picture.hpp"
#include "problems/random_matrix.hpp"
#include "tests/support/equations.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::app {
namespace {

template <class T>
Statistics measured(int rows, int columns, const test::Entries<T>& entries) {
    return statistics_of(test::to_csr(test::from_entries<T>(rows, columns, entries)).view());
}

TEST_CASE("the statistics of the Laplacian follow from its stencil") {
    const Statistics found = statistics_of(test::poisson(2, 10).view());
    CHECK((found.nonzeros == 460 && found.shortest_row == 3 && found.longest_row == 5));
    CHECK(std::abs(found.imbalance - 5 / 4.6) < 1e-14);
    CHECK(found.compression_ratio == 80000.0 / (460 * 12 + 101 * 8));
    REQUIRE(found.histogram.size() == 2);
    CHECK((found.histogram[0].shortest == 2 && found.histogram[0].rows == 4 && found.histogram[1].rows == 96));
    CHECK((found.lower_bandwidth == 10 && found.upper_bandwidth == 10 && found.block_size == 1));
    CHECK((found.symmetry.pattern && found.symmetry.exact && found.symmetry.nearly));
    CHECK((found.dominance.weak_rows == 100 && found.dominance.strict_rows == 36));
}

TEST_CASE("the statistics of a random matrix of any shape agree with its dense form") {
    const int rows = GENERATE(1, 30, 77), columns = GENERATE(1, 30, 50);
    const auto a = test::random_matrix<double>(rows, columns, [](int row) { return (row + 1) % 9; });
    const Eigen::ArrayXXd size = Eigen::MatrixXd(a).array().abs();
    int lower = 0, upper = 0, strict = 0;
    for (int i = 0; i < rows; ++i) {
        strict += int(i < columns && 2 * size(i, i) > size.row(i).sum());
        for (int j = 0; j < columns; ++j) {
            if (size(i, j) > 0) {
                lower = std::max(lower, i - j);
                upper = std::max(upper, j - i);
            }
        }
    }
    const Statistics found = statistics_of(test::to_csr(a).view());
    CHECK(found.fill_ratio == double((size > 0).count()) / (rows * columns));
    CHECK(found.longest_row == (size > 0).rowwise().count().maxCoeff());
    CHECK((found.lower_bandwidth == lower && found.upper_bandwidth == upper));
    CHECK(found.dominance.strict_rows == strict);
    CHECK(found.dominance.zero_diagonals == (size.matrix().diagonal().array() == 0).count());
}

TEST_CASE("the kinds of symmetry are told apart") {
    const auto kinds = []<class T>(const test::Entries<T>& entries) {
        const SymmetryFindings found = measured<T>(2, 2, entries).symmetry;
        return std::array{found.pattern, found.exact, found.nearly, found.hermitian};
    };
    using Real = test::Entries<double>;
    CHECK(kinds(Real{{0, 1, 1}, {1, 0, 1 + 1e-14}}) == std::array{true, false, true, true});
    CHECK(kinds(Real{{0, 1, 1}, {1, 0, 1 + 1e-10}}) == std::array{true, false, false, false});
    CHECK(kinds(Real{{0, 1, 0}, {1, 1, 1}}) == std::array{false, true, true, true});
    const ComplexDouble i(0, 1);
    CHECK(kinds(test::Entries<ComplexDouble>{{0, 1, i}, {1, 0, -i}}) == std::array{true, false, false, true});
    CHECK(kinds(test::Entries<ComplexDouble>{{0, 1, i}, {1, 0, i}}) == std::array{true, true, true, false});
}

TEST_CASE("the block size is found") {
    const int size = GENERATE(1, 2, 3, 6, 8);
    test::Entries<double> entries;
    for (int i = 0; i < 24 * size; ++i) {
        for (int j = 0; j < 24 * size; ++j) {
            if ((i / size + 2 * (j / size)) % 5 == 0) entries.emplace_back(i, j, 1);
        }
    }
    CHECK(measured(24 * size, 24 * size, entries).block_size == size);
}

TEST_CASE("a picture puts entries in their places, and its size is bounded") {
    CHECK_CONTAINS(sparsity_picture(test::to_csr(test::from_entries<double>(2, 5, {{1, 2, 1}, {1, 3, 1}}))),
                   "d=\"M2 1.5h2\"");
    const Options scattered{{"problem.generator", "uniform"}, {"problem.random.rows", "9999"}};
    CHECK(sparsity_picture(problems::random_matrix(scattered)).size() < 1'000'000);
    CHECK(sparsity_picture(Csr<double>{}).find("<path") == std::string::npos);
}

TEST_CASE("the product check takes Eigen's answer, and no other") {
    const auto a = test::random_matrix<ComplexDouble>(40, 25, [](int row) { return row % 7; });
    const ProductCheck<ComplexDouble> check(test::to_csr(a).view());
    test::Dense<ComplexDouble> y = a * test::Dense<ComplexDouble>::Map(check.x().data(), 25);
    CHECK(check.accepts({y.data(), 40}));
    y[GENERATE(0, 39)] += GENERATE(1e-11, std::numeric_limits<double>::quiet_NaN());
    CHECK_FALSE(check.accepts({y.data(), 40}));
}

}  // namespace
}  // namespace krylite::app
