#include "problems/random_matrix.hpp"

#include <omp.h>

#include <bit>

#include "apps/inspect/statistics.hpp"
#include "core/hash.hpp"
#include "krylite/matrix.hpp"
#include "tests/support/catch.hpp"

namespace krylite::problems {
namespace {

Options recipe(const std::string& generator, double rows) {
    return Options{{"problem.generator", generator}}.set("problem.random.rows", rows);
}

app::Statistics measured(const Options& options) { return app::statistics_of(random_matrix(options).view()); }

std::uint64_t fingerprint(const Csr<double>& a) {
    std::uint64_t hash = 0;
    for (const Offset start : a.row_start) hash = scramble(hash ^ start);
    for (const Index column : a.column) hash = scramble(hash ^ column);
    for (const double value : a.value) hash = scramble(hash ^ std::bit_cast<std::uint64_t>(value));
    return hash;
}

TEST_CASE("a generated matrix is valid CSR and strictly dominant") {
    const std::string generator = GENERATE("uniform", "banded", "long_tailed", "density");
    const Index rows = GENERATE(1, 2, 15, 16, 700);
    const Csr<double> a = random_matrix(recipe(generator, rows).set("problem.random.density", 0.3));
    CHECK(Matrix<double>(Context("cpu"), a.view()).rows() == rows);
    CHECK(app::statistics_of(a.view()).dominance.strict_rows == rows);
}

TEST_CASE("the seed decides a generated matrix, and the thread count does not") {
    Options options = recipe(GENERATE("uniform", "banded", "long_tailed", "density"), 20000);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    const std::uint64_t alone = fingerprint(random_matrix(options));
    omp_set_num_threads(3);
    CHECK(fingerprint(random_matrix(options)) == alone);
    omp_set_num_threads(threads);
    CHECK(fingerprint(random_matrix(options.set("problem.random.seed", 2))) != alone);
}

TEST_CASE("a generated matrix has the same bits on every platform") {
    const std::vector<std::pair<std::string, std::uint64_t>> known{
        {"uniform", 0x58feed9b2ae75949ULL},
        {"banded", 0x5ad520d52795d1efULL},
        {"long_tailed", 0x8a60b965360e072eULL},
        {"density", 0xe2c273e61a87bf95ULL},
    };
    for (const auto& [generator, bits] : known) CHECK(fingerprint(random_matrix(recipe(generator, 2000))) == bits);
}

TEST_CASE("each generator has the shape that it is named for") {
    const app::Statistics uniform = measured(recipe("uniform", 5000));
    CHECK((uniform.shortest_row == 15 && uniform.longest_row == 15 && uniform.lower_bandwidth > 4900));

    CHECK(measured(recipe("banded", 5000)).nonzeros == 15 * 5000 - 7 * 8);
    const app::Statistics wide = measured(recipe("banded", 5000).set("problem.random.bandwidth", 40));
    CHECK((wide.nonzeros == 15 * 5000 && wide.lower_bandwidth == 40 && wide.upper_bandwidth == 40));

    const app::Statistics tailed = measured(recipe("long_tailed", 40000));
    CHECK(std::abs(tailed.mean_row - 15) < 0.5);
    CHECK(tailed.imbalance > 30);

    for (const double density : {0.0011, 0.02, 0.6, 1.0}) {
        CHECK(std::abs(measured(recipe("density", 1000).set("problem.random.density", density)).fill_ratio / density -
                       1) < 0.03);
    }
}

TEST_CASE("a generated matrix beyond memory is refused") {
    const Options options = recipe("density", 2e9).set("problem.random.density", 0.5);
    CHECK_CONTAINS(test::refusal([&] { random_matrix(options); }, Fault::machine), "out of memory");
}

}  // namespace
}  // namespace krylite::problems
