#include "sparse/ordering/clusters.hpp"

#include <algorithm>
#include <numeric>

#include "tests/support/internals.hpp"

namespace krylite::test {

TEST_CASE("In clusters, most neighbours on a shuffled mesh are close again", "[ordering]") {
    const Sparse<double> grid = grid_matrix<double>(300, 200, 1);
    const auto rows = Index(grid.rows());
    Eigen::PermutationMatrix<Eigen::Dynamic> shuffle(rows);
    shuffle.setIdentity();
    std::shuffle(shuffle.indices().begin(), shuffle.indices().end(), std::mt19937(1));
    const Sparse<double> a = shuffle * grid * shuffle.transpose();

    const Array<Index> order = on_cpu::cluster_order(cpu(), system_of(a).a);
    std::vector<Index> place(rows, -1);
    for (Index k = 0; k < rows; ++k) place[order.data()[k]] = k;
    REQUIRE(std::ranges::count(place, -1) == 0);
    Offset close = 0;
    for (Index i = 0; i < rows; ++i) {
        for (Sparse<double>::InnerIterator entry(a, i); entry; ++entry)
            close += int(std::abs(place[i] - place[entry.col()]) < 256);
    }
    CHECK(double(close) > 0.9 * double(a.nonZeros()));
}

}  // namespace krylite::test
