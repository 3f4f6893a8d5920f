#include "precond/multigrid/spectral_radius.hpp"

#include "precond/relaxation/diagonal.hpp"
#include "tests/support/internals.hpp"

namespace krylite::test {

using namespace on_cpu;

namespace {

Array<double> ones(Index rows) {
    return tabulate<double>(cpu(), rows, [](Index) { return 1.0; });
}

}  // namespace

TEST_CASE("Lanczos finds one outlying eigenvalue among a million, for either sign", "[spectrum]") {
    constexpr Index rows = 1'000'000;
    const double sign = GENERATE(1.0, -1.0);
    DiagonalScaling<double> a(
        tabulate<double>(cpu(), rows, [=](Index i) { return sign * (i == 777 ? 1 : 0.1 + 0.6 * i / rows); }));
    DiagonalScaling<double> m(sign);
    const EigenvalueRange range = range_by_lanczos(cpu(), a, m, ones(rows));
    CHECK(range.largest > 0.99);
    CHECK(range.largest < 1.001);
    CHECK(range.smallest > 0.1);
    CHECK(range.smallest < 0.12);
    CHECK(radius_by_power_iteration(cpu(), a, m, rows) < 0.85);
}

TEST_CASE("Lanczos stops once it has all the eigenvalues", "[spectrum]") {
    DiagonalScaling<double> a(tabulate<double>(cpu(), 50, [](Index i) { return i % 2 == 0 ? 2.0 : 6.0; }));
    DiagonalScaling<double> m(0.5);
    const EigenvalueRange range = range_by_lanczos(cpu(), a, m, ones(50));
    CHECK(std::abs(range.smallest - 1) < 1e-6);
    CHECK(std::abs(range.largest - 3) < 1e-6);
}

}  // namespace krylite::test
