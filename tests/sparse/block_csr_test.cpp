#include "sparse/block_csr.hpp"

#include "sparse/algebra/multiply.hpp"
#include "tests/support/internals.hpp"

namespace krylite::test {

using namespace on_cpu;

namespace {

BlockCsr<double> in_blocks(const Sparse<double>& a, int height, int width) {
    const DeviceCsr<double> matrix = import_csr(cpu(), to_csr(a).view(), nullptr);
    return blocks_of(cpu(), matrix, block_pattern_of(cpu(), matrix, height, width));
}

}  // namespace

TEST_CASE("Products and adjoints by blocks are those of the entries", "[blocks]") {
    const int height = GENERATE(1, 3, 8);
    const int depth = GENERATE(2, 7);
    const int width = GENERATE(1, 6);
    const Sparse<double> a = random_matrix<double>(9 * height, 11 * depth, [](int i) { return i % 4; }, 1);
    const Sparse<double> b = random_matrix<double>(11 * depth, 8 * width, [](int i) { return i % 3; }, 2);
    const BlockCsr<double> left = in_blocks(a, height, depth);
    const BlockCsr<double> right = in_blocks(b, depth, width);
    CHECK(dense(entries_of(cpu(), left)) == Eigen::MatrixXd(a));
    CHECK(dense(entries_of(cpu(), adjoint_of(cpu(), left))) == Eigen::MatrixXd(a).transpose());
    const BlockCsr<double> product = multiply_blocks(cpu(), left, right, multiply_patterns(cpu(), left, right));
    CHECK((dense(entries_of(cpu(), product)) - Eigen::MatrixXd(a * b)).norm() < 1e-14);

    // Now all blocks are full, and their pattern is read off each node's first row.
    const Pattern again = block_pattern_of(cpu(), entries_of(cpu(), left), height, depth);
    CHECK(cpu().download(again.column.data(), again.nonzeros()) == cpu().download(left.column.data(), left.nonzeros()));
}

}  // namespace krylite::test
