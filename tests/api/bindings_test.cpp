// The Eigen and C interfaces. fortran_test.f90 tests the Fortran module.
#include "io/matrix/matrix_file.hpp"
#include "krylite/eigen.hpp"
#include "krylite/krylite.h"
#include "tests/support/matrices.hpp"
#include "tests/support/scratch.hpp"

namespace krylite::test {

namespace {

using Handle = std::unique_ptr<krylite_solver, decltype(&krylite_destroy)>;

Handle create() {
    Handle solver(krylite_create(), krylite_destroy);
    REQUIRE(krylite_set_option(solver.get(), "device", device().c_str()) == KRYLITE_OK);
    return solver;
}

krylite_array array_of(const Dense<double>& v) { return krylite_reals(v.data(), v.size()); }
krylite_array array_of(const Dense<ComplexDouble>& v) { return krylite_complexes(v.data(), v.size()); }

template <class T>
krylite_matrix matrix_of(const Sparse<T>& a) {
    return {KRYLITE_CSR,
            0,
            a.rows(),
            krylite_int32s(a.outerIndexPtr(), a.rows() + 1),
            krylite_int32s(a.innerIndexPtr(), a.nonZeros()),
            {a.valuePtr(), a.nonZeros(), std::is_same_v<T, double> ? KRYLITE_REAL : KRYLITE_COMPLEX}};
}

krylite_operator operator_of(Sparse<double>& a) {
    const auto apply = [](void* user, const void* x, void* y, void* /*stream*/) {
        const auto& m = *static_cast<Sparse<double>*>(user);
        Dense<double>::Map(static_cast<double*>(y), m.rows()) =
            m * Dense<double>::Map(static_cast<const double*>(x), m.rows());
        return 0;
    };
    return {int(a.rows()), KRYLITE_REAL, apply, &a, 1, 1, 0};
}

}  // namespace

TEST_CASE("Eigen's CG reads the triangle that it is told to", "[api]") {
    using ByColumns = Eigen::SparseMatrix<ComplexDouble>;
    const Sparse<ComplexDouble> a = made_dominant(random_matrix<ComplexDouble>(60, 60, [](int) { return 4; }), true);
    const Dense<ComplexDouble> b = random_vector<ComplexDouble>(60);
    const ConjugateGradient<ByColumns> cg(ByColumns(a.triangularView<Eigen::Lower>()), options("device=" + device()));
    const Dense<ComplexDouble> x = cg.solve(b);
    CHECK(cg.info() == Eigen::Success);
    CHECK(relative_error(x, solve_directly(a, b)) < 1e-6);
    CHECK(cg.error() <= cg.tolerance());

    const Sparse<ComplexDouble> upper = a.triangularView<Eigen::Upper>();
    const ConjugateGradient<Sparse<ComplexDouble>, Eigen::Upper> by_rows(upper, options("device=" + device()));
    CHECK(relative_error<ComplexDouble>(by_rows.solve(b), x) < 1e-6);
}

TEST_CASE("The Eigen solver follows its matrix and its settings", "[api]") {
    Eigen::SparseMatrix<double> a = grid_matrix<double>(11, 9, 1, 5, 1);
    a.uncompress();
    BiCGSTAB<Eigen::SparseMatrix<double>> solver(options("preconditioner.type=jacobi device=" + device()));
    const Eigen::MatrixXd b = random_vector<double>(3 * a.rows()).reshaped(a.rows(), 3);
    Eigen::MatrixXd x;
    CHECK_CONTAINS(refusal([&] { x = solver.solver().solve({}, {}).iterations * b; }), "compute");
    const auto solves = [&] {
        x = b;
        x = solver.solve(x);
        return solver.info() == Eigen::Success && (a * x - b).norm() <= solver.tolerance() * b.norm();
    };
    solver.analyzePattern(a).factorize(a);
    CHECK(solves());
    solver.setOption("solver.stop", "plain");  // the guarded stop would go on to five digits of the change
    x = solver.solveWithGuess(b, x);
    CHECK(solver.iterations() == 0);

    solver.solver().set_monitor([](int, double) { return false; });
    solver.factorize(a *= 3);
    CHECK(!solves());  // the monitor is still there, so the set-up was kept
    solver.setTolerance(1e-12);
    CHECK(solves());
    a.coeffRef(0, 50) = 0.5;
    solver.factorize(a);
    CHECK(solves());

    x.col(1) = solver.setMaxIterations(2).solve(2 * b.col(0));
    CHECK(solver.info() == Eigen::NoConvergence);
    CHECK(solver.iterations() == 2);
    const Eigen::SparseMatrix<double> identity = solver.setMaxIterations(-1).solve(a);
    CHECK(Eigen::MatrixXd(identity).isIdentity(1e-8));
}

TEMPLATE_TEST_CASE("C solves several right-hand sides, with new values", "[api]", double, ComplexDouble) {
    Sparse<TestType> a = made_dominant(random_matrix<TestType>(50, 50, [](int) { return 4; }), false);
    a.makeCompressed();
    const Handle solver = create();
    const krylite_matrix arrays = matrix_of(a);
    REQUIRE(krylite_set_matrix(solver.get(), &arrays, nullptr) == KRYLITE_OK);
    a *= 2;
    REQUIRE(krylite_update_values(solver.get(), arrays.value) == KRYLITE_OK);
    const Dense<TestType> b = random_vector<TestType>(100);
    Dense<TestType> x = Dense<TestType>::Zero(100);
    REQUIRE(krylite_solve(solver.get(), array_of(b), array_of(x), 2) == KRYLITE_OK);
    CHECK(relative_error<TestType>(a * x.tail(50), b.tail(50)) <= 1e-8);
    krylite_result result;
    REQUIRE(krylite_get_result(solver.get(), 1, &result) == KRYLITE_OK);
    CHECK(std::string(result.status) == "converged");
    CHECK(result.history.size == result.iterations + 1);
    CHECK(krylite_get_result(solver.get(), 2, &result) == KRYLITE_BAD_INPUT);
}

TEST_CASE("C calls back, and turns each failure into a status", "[api]") {
    Sparse<double> a = grid_matrix<double>(11, 9, 1, 5), inverse_diagonal(a.diagonal().cwiseInverse().asDiagonal());
    const Dense<double> b = random_vector<double>(a.rows());
    Dense<double> x = Dense<double>::Zero(a.rows());
    const Handle handle = create();
    krylite_solver* solver = handle.get();
    const auto solve = [&] { return krylite_solve(solver, array_of(b), array_of(x), 1); };
    krylite_operator action = operator_of(a);

    SECTION("a registered operator, with a preconditioner") {
        krylite_hints hints{};
        hints.preconditioner = operator_of(inverse_diagonal);
        CHECK(krylite_register_operator(solver, "grid", &action) == KRYLITE_OK);
        CHECK(krylite_set_option(solver, "problem.operator", "user:grid") == KRYLITE_OK);
        CHECK(krylite_set_operator(solver, nullptr, &hints) == KRYLITE_OK);
        CHECK(solve() == KRYLITE_OK);
        CHECK(relative_error<double>(a * x, b) <= 1e-8);
    }
    SECTION("a registered factory, and a monitor") {
        const auto factory = [](void* user, const krylite_matrix* matrix, krylite_operator* made) {
            *made = operator_of(*static_cast<Sparse<double>*>(user));
            return int(matrix->row.size != made->rows + 1);
        };
        const krylite_matrix arrays = matrix_of(a);
        CHECK(krylite_register_preconditioner(solver, "mine", factory, &inverse_diagonal) == KRYLITE_OK);
        CHECK(krylite_set_option(solver, "preconditioner.type", "user:mine") == KRYLITE_OK);
        CHECK(krylite_set_matrix(solver, &arrays, nullptr) == KRYLITE_OK);
        krylite_set_monitor(solver, [](void*, int iteration, double) { return int(iteration > 1); }, nullptr);
        CHECK(solve() == KRYLITE_NOT_SOLVED);
        krylite_set_monitor(solver, nullptr, nullptr);
        CHECK(solve() == KRYLITE_OK);
        const char* method = "";
        krylite_get_option(solver, "solver.method", &method);
        CHECK(std::string(method) == "cg");
    }
    SECTION("failures") {
        CHECK(solve() == KRYLITE_BAD_INPUT);
        CHECK(krylite_set_option(solver, "solver.rtoll", "1") == KRYLITE_BAD_INPUT);
        CHECK_CONTAINS(krylite_message(solver), "solver.rtol");
        CHECK(krylite_set_matrix(solver, nullptr, nullptr) == KRYLITE_BAD_INPUT);
        CHECK(krylite_set_stream(nullptr, nullptr) == KRYLITE_BAD_INPUT);
        action.apply = [](void*, const void*, void*, void*) { return 7; };
        CHECK(krylite_set_operator(solver, &action, nullptr) == KRYLITE_OK);
        CHECK(krylite_set_option(solver, "solver.rtol", "1e-3") == KRYLITE_BAD_INPUT);
        CHECK(krylite_solve(solver, krylite_complexes(b.data(), 2), array_of(x), 1) == KRYLITE_BAD_INPUT);
        CHECK_CONTAINS(krylite_message(solver), "b must hold real numbers");
        CHECK(solve() == KRYLITE_CALLBACK_FAILED);
        CHECK_CONTAINS(krylite_message(solver), "operator returned 7");
    }
}

TEST_CASE("Named data from C and Eigen reaches the solver, whose dump shows it", "[api]") {
    const Scratch scratch;
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    Eigen::VectorXi fields = Eigen::VectorXi::Zero(a.rows());
    fields.tail(40).setOnes();
    const std::vector<double> expected(fields.begin(), fields.end());
    const auto dumped = [&](const std::string& system) {
        return std::get<0>(io::read_vectors(scratch.path(system + "/fields.mtx")).vectors).value;
    };
    Options failing = options("solver.max_iterations=1 preconditioner.type=none device=" + device());
    failing.set("solver.dump_to", scratch.path());
    const Dense<double> b = random_vector<double>(a.rows());

    EigenSolver<Sparse<double>> eigen(a, failing);
    Dense<double> x = eigen.setData("fields", fields).solve(b);
    CHECK(dumped("system-1") == expected);

    const Handle solver = create();
    for (const auto& [key, value] : failing.values()) krylite_set_option(solver.get(), key.c_str(), value.c_str());
    const krylite_array table = krylite_int32s(fields.data(), fields.size());
    CHECK(krylite_set_data(solver.get(), nullptr, table) == KRYLITE_BAD_INPUT);
    CHECK(krylite_set_data(solver.get(), "fields", krylite_complexes(b.data(), 1)) == KRYLITE_BAD_INPUT);
    REQUIRE(krylite_set_data(solver.get(), "fields", table) == KRYLITE_OK);
    fields.setZero();  // the call has copied it
    const char* tree = nullptr;
    CHECK(krylite_get_tree(solver.get(), &tree) == KRYLITE_BAD_INPUT);
    const krylite_matrix matrix = matrix_of(a);
    REQUIRE(krylite_set_matrix(solver.get(), &matrix, nullptr) == KRYLITE_OK);
    CHECK(krylite_set_data(solver.get(), "fields", table) == KRYLITE_BAD_INPUT);
    CHECK(krylite_solve(solver.get(), array_of(b), array_of(x), 1) == KRYLITE_NOT_SOLVED);
    CHECK(dumped("system-2") == expected);
    REQUIRE(krylite_get_tree(solver.get(), &tree) == KRYLITE_OK);
    CHECK(tree == eigen.solver().tree());
}

}  // namespace krylite::test
