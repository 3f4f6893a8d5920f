#include "sparse/ordering/multicolor.hpp"
#include "tests/support/internals.hpp"

namespace krylite::test {

using namespace on_cpu;

namespace {

/// Each entry of `nodes` becomes a block, whose own diagonal is its weakest part.
template <class T>
Sparse<T> coupled(const Sparse<T>& nodes, int size) {
    Entries<T> entries;
    const Dense<T> noise = random_vector<T>(nodes.nonZeros() * size * size);
    for (int i = 0; i < nodes.rows(); ++i) {
        for (typename Sparse<T>::InnerIterator entry(nodes, i); entry; ++entry) {
            for (int e = 0; e < size * size; ++e) {
                const T weight = T(e % size == (e / size + 1) % size) + 0.02 * noise[Eigen::Index(entries.size())];
                entries.emplace_back(i * size + e / size, int(entry.col()) * size + e % size, weight * entry.value());
            }
        }
    }
    return from_entries(int(nodes.rows()) * size, int(nodes.rows()) * size, entries);
}

}  // namespace

TEST_CASE("DILU is the inverse of (E + L) E^-1 (E + U) in the order of the colours", "[dilu]") {
    const int size = GENERATE(1, 3, 7);
    const Sparse<double> nodes = made_dominant(random_matrix<double>(30, 30, [](int i) { return i % 4; }), true);
    const Sparse<double> a = coupled(nodes, size);
    const Pattern classes = color_classes(cpu(), system_of(nodes).a, 8);
    const Eigen::MatrixXd whole = a;
    const auto block = [&](auto& matrix, int i, int j) {
        return matrix.block(classes.column.data()[i] * size, classes.column.data()[j] * size, size, size);
    };
    Eigen::MatrixXd e = Eigen::MatrixXd::Zero(a.rows(), a.rows());
    Eigen::MatrixXd l = e;
    Eigen::MatrixXd u = e;
    for (int i = 0; i < nodes.rows(); ++i) {
        block(e, i, i) = block(whole, i, i);
        for (int j = 0; j < i; ++j) {
            block(e, i, i) -= block(whole, i, j) * block(e, j, j).inverse() * block(whole, j, i);
            block(l, i, j) = block(whole, i, j);
            block(u, j, i) = block(whole, j, i);
        }
    }
    const Eigen::MatrixXd expected = ((e + l) * e.inverse() * (e + u)).inverse();

    for (const auto& [precision, tolerance] : {std::pair("double", 1e-13), {"single", 1e-6}}) {
        const Options settings{{"preconditioner.precision", precision},
                               {"preconditioner.block_size", std::to_string(size)}};
        SetupLog log;
        const Surroundings around{
            cpu(), preconditioner_scope(settings), {.must_be_definite = false, .latitude = Latitude::none}, log};
        std::unique_ptr<Preconditioner<double>> m;
        set_up<double>(m, {around, system_of(a), {}}, PreconditionerType::dilu);
        CHECK((matrix_of(*m, Index(a.rows()), Index(a.rows())) - expected).norm() < tolerance * expected.norm());
    }
}

TEMPLATE_TEST_CASE("DILU and multigrid solve a coupled system on which point Jacobi has no hold", "[dilu][quick]",
                   double, ComplexDouble) {
    Sparse<TestType> a = coupled(grid_matrix<TestType>(9, 8, 7, 3, 4), 5);
    const Dense<TestType> b = random_vector<TestType>(a.rows());
    for (const auto& [type, part] : {std::pair("dilu", "preconditioner: dilu block_size=5 precision=single"),
                                     {"amg", "lower_smoother: block_jacobi block_size=5"}}) {
        Solver<TestType> solver(
            upload(a),
            {{"preconditioner.type", type}, {"solver.many_solves", "true"}, {"preconditioner.coarse_size", "50"}});
        for (const double units : {1.0, 1e-40}) {
            const Sparse<TestType> scaled = units * a;
            solver.update_values(to_csr(scaled).value);
            Dense<TestType> x = Dense<TestType>::Zero(a.rows());
            const Result result = solver.solve(in(b), out(x));
            CHECK(result);
            CHECK(result.iterations < 40);
            CHECK(relative_error<TestType>(scaled * x, b) < 1.001e-8);
            CHECK_CONTAINS(solver.tree(), part);
        }
    }
}

}  // namespace krylite::test
