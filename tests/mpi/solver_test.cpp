// Run under mpiexec. Each rank builds the whole system, and compares its part of the answer with that of one process.
#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

const Communicator& world() {
    static const Communicator all = Communicator::world();
    return all;
}

/// This rank's rows. With three ranks or more, the second has none.
template <class T>
struct Part {
    Eigen::Index first, rows;
    Csr<T> arrays;
    Matrix<T> matrix;

    static Eigen::Index start_of(int rank, Eigen::Index size) {
        const int idle = world().size() > 2 && world().size() <= 4 ? 1 : 0;
        return size * (rank - (rank > 1 ? idle : 0)) / (world().size() - idle);
    }
    explicit Part(const Sparse<T>& a)
        : first(start_of(world().rank(), a.rows())),
          rows(start_of(world().rank() + 1, a.rows()) - first),
          arrays(to_csr<T>(a.middleRows(first, rows))),
          matrix(Context(world(), device()),
                 {Layout::csr, rows, a.cols(), arrays.row_start, arrays.column, arrays.value}) {}

    [[nodiscard]] Dense<T> of(const Dense<T>& whole) const { return whole.segment(first, rows); }

    [[nodiscard]] Solution<T> solve(const Dense<T>& b, const std::string& settings) const {
        Solver<T> solver(matrix, options(settings));
        Solution<T> found{{}, Dense<T>::Zero(rows), {}, {}};
        found.result = solver.solve(in(of(b)), out(found.x));
        found.config = solver.config();
        return found;
    }
    [[nodiscard]] bool matches(const Dense<T>& own, const Dense<T>& exact) const {
        return (own - of(exact)).norm() <= 1e-5 * exact.norm();
    }
};

}  // namespace

TEMPLATE_TEST_CASE("Every method and preconditioner solves on several ranks", "[mpi]", double, ComplexDouble) {
    const bool symmetric = GENERATE(true, false);
    const Sparse<TestType> a = made_dominant(random_matrix<TestType>(131, 131, [](int i) { return i % 5; }), symmetric);
    const Dense<TestType> exact = random_vector<TestType>(a.rows());
    const Part<TestType> part(a);
    for (const MethodChoice& method : methods) {
        for (const std::string& type : preconditioners) {
            if (!symmetric && (method.needs_symmetry || type == "ic0")) continue;
            const std::string settings = "solver.method=" + method.name + " preconditioner.type=" + type;
            INFO(settings);
            const Solution<TestType> found = part.solve(a * exact, settings);
            CHECK(found.result.message.empty());
            CHECK(part.matches(found.x, exact));
        }
    }
}

TEST_CASE("Nested parts work on several ranks", "[mpi]") {
    const Sparse<double> a = grid_matrix<double>(24, 16, 18, 5, GENERATE(0.0, 1.0));
    const Dense<double> exact = random_vector<double>(a.rows());
    const Part<double> part(a);
    for (const std::string settings :
         {"amg preconditioner.smoother.type=ilu0 preconditioner.coarse.type=lu",
          "amg preconditioner.smoother.type=chebyshev preconditioner.cycle=w",
          "amg preconditioner.smoother.type=krylov preconditioner.coarse.type=krylov",
          "krylov preconditioner.preconditioner.type=amg",
          "field_split preconditioner.block_size=2 preconditioner.composition=multiplicative"}) {
        INFO(settings);
        const Solution<double> found = part.solve(a * exact, "preconditioner.type=" + settings);
        CHECK(found.result.message.empty());
        CHECK(part.matches(found.x, exact));
    }
}

TEST_CASE("Ranks change neither the choice of auto nor Jacobi's iterations", "[mpi]") {
    const Sparse<double> a = grid_matrix<double>(13, 11, 9, 5, GENERATE(0.0, 1.0));
    const Dense<double> b = random_vector<double>(a.rows());
    const Part<double> part(a);
    for (const char* settings : {"", "preconditioner.type=jacobi", "solver.method=gmres preconditioner.type=jacobi",
                                 "preconditioner.type=jacobi precision=mixed storage.format=sell"}) {
        INFO(settings);
        const Solution<double> alone = solve(a, b, settings), spread = part.solve(b, settings);
        CHECK(part.matches(spread.x, alone.x));
        for (const char* key : {"solver.method", "preconditioner.type"})
            CHECK(spread.config.get(key) == alone.config.get(key));
        if (alone.config.get("preconditioner.type") != "jacobi") continue;  // factors work block by block

        CHECK(std::abs(spread.result.iterations - alone.result.iterations) <=
              (alone.config.get("solver.method") == "bicgstab" ? 12 : 1));
    }
}

TEST_CASE("Multigrid's iterations do not grow with the ranks", "[mpi]") {
    const Sparse<double> a = grid_matrix<double>(40, 38, 36, 9, GENERATE(0.0, 1.0));
    const Dense<double> b = random_vector<double>(a.rows());
    const Part<double> part(a);
    const Solution<double> alone = solve(a, b, "preconditioner.type=amg"),
                           spread = part.solve(b, "preconditioner.type=amg");
    CHECK(part.matches(spread.x, alone.x));
    CHECK(spread.result.iterations <= 1.3 * alone.result.iterations);
}

TEST_CASE("New values, several columns and a floating system work on several ranks", "[mpi]") {
    Sparse<double> a = grid_matrix<double>(20, 19, 12, 5);
    const Part<double> part(a);
    Solver<double> solver(part.matrix, options(std::string("preconditioner.type=") + GENERATE("jacobi", "amg")));
    a.diagonal() -= a * Dense<double>::Ones(a.rows());
    solver.update_values(to_csr<double>(a.middleRows(part.first, part.rows)).value);
    Dense<double> exact = random_vector<double>(a.rows());
    exact.array() -= exact.mean();
    Dense<double> b(2 * part.rows), x = Dense<double>::Ones(2 * part.rows);
    b.head(part.rows) = part.of(a * exact);
    b.tail(part.rows) = b.head(part.rows).array() + 1;
    const std::vector<Result> results = solver.solve(in(b), out(x), 2);
    CHECK(part.matches(x.head(part.rows), exact));
    CHECK(results[0].status == Status::converged);
    CHECK(results[1].status == Status::inconsistent);
}

TEST_CASE("The error of x is checked on several ranks", "[mpi]") {
    const Sparse<double> a = layered_matrix(14, 21, GENERATE(1e8, 1e11));
    const Dense<double> b = a * Dense<double>::Ones(a.rows());
    const Part<double> part(a);
    const Solution<double> found = part.solve(b, "");
    CHECK(found.result);
    CHECK(part.matches(found.x, Dense<double>::Ones(a.rows())));
}

TEST_CASE("What goes wrong on one rank reaches all", "[mpi]") {
    const Sparse<double> grid = grid_matrix<double>(30, 20, 1, 5);
    const Dense<double> b = random_vector<double>(grid.rows());
    const bool is_last = world().rank() + 1 == world().size();

    Sparse<double> a = grid;
    a.row(599) *= 0;
    CHECK_CONTAINS(Part<double>(a).solve(b, "").result.message, "row 600 ");
    a.coeffRef(599, 0) = 1;
    a.makeCompressed();

    a.coeffRef(0, 1) = a.coeffRef(0, 30) = 0;
    CHECK(Part<double>(a).solve(b, "preconditioner.type=ilu0").result.status == Status::zero_pivot);
    a = grid;
    a.coeffRef(599, 0) = -3;
    a.makeCompressed();
    CHECK_CONTAINS(Part<double>(a).solve(b, "solver.method=cg solver.max_iterations=9").result.message,
                   "A(600,1) = -3");
    a.coeffRef(599, 0) = NAN;
    CHECK_CONTAINS(refusal([&] { Part<double>{a}; }), "not finite");

    const Part<double> part(grid);
    CHECK_CONTAINS(refusal([&] { (void)part.solve(b, is_last ? "solver.max_bytes=100" : ""); }, Fault::machine),
                   "out of memory");
    Solver<double> solver(part.matrix);
    Dense<double> x = Dense<double>::Zero(part.rows + (is_last ? 1 : 0));
    CHECK_CONTAINS(refusal([&] { (void)solver.solve(in(part.of(b)), out(x)); }), "sizes differ");
    x = Dense<double>::Zero(part.rows);
    if (is_last) solver.set_monitor([](int iteration, double) { return iteration < 5; });
    CHECK(solver.solve(in(part.of(b)), out(x)).status == Status::cancelled);
}

}  // namespace krylite::test
