#include "sparse/node_size.hpp"

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// A 7-point stencil with `size` coupled unknowns at each point. Those that are `fixed` keep only their diagonal.
Sparse<double> coupled_grid(int size, const std::function<bool(int)>& fixed = [](int) { return false; }) {
    const Csr<double> nodes = to_csr(grid_matrix<double>(12, 10, 7));
    Entries<double> entries;
    for (int i = 0; i < nodes.rows * size; ++i) {
        for (Offset k = nodes.row_start[i / size]; k < nodes.row_start[i / size + 1]; ++k) {
            for (int j = nodes.column[k] * size; j < (nodes.column[k] + 1) * size; ++j) {
                if (i == j || (!fixed(i) && !fixed(j))) entries.emplace_back(i, j, 1);
            }
        }
    }
    return from_entries(nodes.rows * size, nodes.rows * size, entries);
}

/// From the host's arrays. The device's sample of the same matrix must give the same answer.
int node_size(const Sparse<double>& matrix) {
    const Csr<double> a = to_csr(matrix);
    const int size = node_size_of(a.rows, a.columns, a.row_start.data(), a.column.data());
    const Product<double> product(upload(matrix), options("storage.format=bsr"));
    CHECK(product.report().choices.at("storage.block_size") == std::to_string(size));
    return size;
}

}  // namespace

TEST_CASE("A scalar stencil has nodes of one unknown", "[node_size][quick]") {
    CHECK(node_size(grid_matrix<double>(840, 1, 1)) == 1);
    CHECK(node_size(grid_matrix<double>(24, 35, 1)) == 1);
    CHECK(node_size(grid_matrix<double>(12, 10, 7)) == 1);
}

TEST_CASE("A matrix with no entries has nodes of one unknown", "[node_size][quick]") {
    CHECK(node_size(Sparse<double>(24, 24)) == 1);
    CHECK(node_size(Sparse<double>(0, 0)) == 1);
}

TEST_CASE("The node size is that of the blocks, and not a divisor of it", "[node_size][quick]") {
    const int size = GENERATE(2, 3, 5, 6);
    CHECK(node_size(coupled_grid(size)) == size);
}

TEST_CASE("Eliminated Dirichlet rows do not hide the node size", "[node_size][quick]") {
    const int size = GENERATE(2, 3, 5, 6);
    const auto is_on_face = [=](int i) { return i / size % 12 == 0; };
    CHECK(node_size(coupled_grid(size, is_on_face)) == size);
    CHECK(node_size(coupled_grid(size, [=](int i) { return is_on_face(i) && i % size == 0; })) == size);
}

}  // namespace krylite::test
