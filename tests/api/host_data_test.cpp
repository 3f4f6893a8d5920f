#include <numeric>

#include "tests/support/matrices.hpp"

namespace krylite::test {

TEST_CASE("Large host arrays reach the device and come back whole", "[host data]") {
    std::vector<double> values(GENERATE(40'000, 1'048'576, 2'700'001, 26'000'003));
    std::iota(values.begin(), values.end(), 0.5);
    const Vector<double> first(context(), values);
    std::vector<double> reversed(values.rbegin(), values.rend());
    const Vector<double> second(context(), reversed);
    CHECK((first.to_host() == values));
    CHECK((second.to_host() == reversed));
}

TEST_CASE("auto leaves the GPU asleep only for one small system", "[host data]") {
    CHECK(device_for_host_system({}, 100'000) == "cpu");
    CHECK(device_for_host_system({}, 100'001) == "auto");
    CHECK(device_for_host_system(options("solver.many_solves=true"), 10) == "auto");
    CHECK(device_for_host_system(options("device=cuda:1"), 10) == "cuda:1");
}

}  // namespace krylite::test
