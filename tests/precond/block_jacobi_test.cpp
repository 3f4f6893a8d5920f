#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

template <class T>
Sparse<T> diagonal_blocks(Sparse<T> a, int size) {
    a.prune([=](auto i, auto j, const T&) { return i / size == j / size; });
    return a;
}

/// Checks that M is the inverse of `blocks`, and returns the notes.
template <class T>
std::string check_inverts(const Sparse<T>& a, const Sparse<T>& blocks, const std::string& size) {
    const Dense<T> b = random_vector<T>(a.rows());
    // After one step of GMRES, x is a multiple of the preconditioned b.
    const Solution<T> found = solve(
        a, b,
        "solver.method=gmres solver.max_iterations=1 preconditioner.type=block_jacobi preconditioner.block_size=" +
            size);
    const Dense<T> restored = blocks * found.x;
    CHECK(relative_error<T>(restored * (b.dot(b) / b.dot(restored)), b) < 1e-9);
    return found.notes;
}

}  // namespace

TEMPLATE_TEST_CASE("Block Jacobi inverts blocks that need pivoting, and a short last one", "[block_jacobi][quick]",
                   double, ComplexDouble) {
    constexpr int n = 71;
    const int size = GENERATE(1, 2, 3, 8, 32);
    const Dense<TestType> values = random_vector<TestType>(Eigen::Index{n} * n, 3);
    Entries<TestType> entries;
    for (int k = 0; k < n * n; ++k) {
        const bool is_first_pivot = k / n == k % n && k % n % size == 0;
        if (!is_first_pivot || size == 1 || k == n * n - 1) entries.emplace_back(k / n, k % n, values[k]);
    }
    const Sparse<TestType> a = from_entries(n, n, entries);
    CHECK(check_inverts(a, diagonal_blocks(a, size), std::to_string(size)).find("singular") == std::string::npos);
}

TEST_CASE("Block Jacobi takes the matrix's own block size, or else 4", "[block_jacobi][quick]") {
    const Sparse<double> nodes = grid_matrix<double>(7, 5, 4, 3);
    check_inverts(nodes, diagonal_blocks(nodes, 4), "auto");

    Entries<double> entries;
    for (int i = 0; i < nodes.rows(); ++i) {
        for (Sparse<double>::InnerIterator entry(nodes, i); entry; ++entry) {
            for (int k = 0; k < 9; ++k) {
                entries.emplace_back(3 * i + k / 3, 3 * entry.index() + k % 3, entry.value() * (k % 4 == 0 ? 4 : 1));
            }
        }
    }
    const Sparse<double> a = from_entries(420, 420, entries);
    check_inverts(a, diagonal_blocks(a, 3), "auto");
}

TEST_CASE("A singular block falls back to its diagonal, with a note", "[block_jacobi][quick]") {
    const Entries<double> kept{{0, 0, 0.1}, {1, 1, 2.1}, {2, 2, 2}, {2, 3, 1}, {3, 2, -1}, {3, 3, 3}};
    const Sparse<double> blocks = from_entries(4, 4, kept);
    const Sparse<double> a = blocks + from_entries<double>(4, 4, {{0, 1, 0.3}, {1, 0, 0.7}, {0, 2, 1}, {3, 1, 1}});
    CHECK_CONTAINS(check_inverts(a, blocks, "2"), "1 singular blocks");
}

TEST_CASE("A badly scaled block is not taken for singular", "[block_jacobi][quick]") {
    const Sparse<double> a = from_entries<double>(2, 2, {{0, 0, 2}, {0, 1, 1e20}, {1, 0, 1e20}, {1, 1, 2e40}});
    const Solution<double> found = solve<double>(a, a * Dense<double>{{1, 1e-20}}, "preconditioner.type=block_jacobi");
    CHECK(found.result.status == Status::converged);
    CHECK(found.notes.find("singular") == std::string::npos);
}

}  // namespace krylite::test
