// Systems on which iterative solvers are known to claim too much, or to fail without a reason.
#include <chrono>
#include <thread>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// Each row made to sum to zero.
Sparse<double> floating(Sparse<double> a) {
    a.diagonal() -= a * Dense<double>::Ones(a.rows());
    return a;
}

/// The blocks' rows are dealt out in turn, so that no region is a run of rows.
Sparse<double> interleaved(const std::vector<Sparse<double>>& blocks) {
    const int count = int(blocks.size());
    Entries<double> entries;
    for (int k = 0; k < count; ++k) {
        for (int i = 0; i < blocks[k].rows(); ++i) {
            for (Sparse<double>::InnerIterator it(blocks[k], i); it; ++it)
                entries.emplace_back(i * count + k, it.col() * count + k, it.value());
        }
    }
    return from_entries(count * blocks[0].rows(), count * blocks[0].rows(), entries);
}

}  // namespace

TEST_CASE("Trivial systems are plain successes", "[verdict][quick]") {
    const Sparse<double> line = grid_matrix<double>(20, 1, 1, 2);
    const Dense<double> exact = random_vector<double>(20).array().round();
    for (const MethodChoice& method : methods) {
        const std::string settings = "solver.method=" + method.name;
        INFO(settings);
        Solver<double> solver(upload(line), options(settings));
        Dense<double> x = exact;
        CHECK(solver.solve(in<double>(line * exact), out(x)).iterations == 0);
        CHECK(x == exact);
        CHECK(solver.solve(in<double>(Dense<double>::Zero(20)), out(x)));
        CHECK(x.isZero(0));
        CHECK(solve<double>(line, line * exact, settings + " preconditioner.type=ilu0").result.iterations == 1);
        CHECK(solve<double>(from_entries<double>(1, 1, {{0, 0, 4}}), Dense<double>::Ones(1), settings).x[0] == 0.25);
        for (const std::string& type : preconditioners)
            CHECK(solve<double>(Sparse<double>(0, 0), {}, settings + " preconditioner.type=" + type).result);
    }
}

TEST_CASE("Units make no difference", "[verdict][quick]") {
    const Sparse<double> a = grid_matrix<double>(20, 15, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    const Dense<double> exact = solve_directly(a, b);
    const auto [of_a, of_b] = GENERATE(std::pair(1e-30, 1e-30), std::pair(1.0, 1e200), std::pair(1e150, 1e-100));
    for (const MethodChoice& method : methods) {
        for (const std::string type : {"none", "jacobi", "ilu0", "amg"}) {
            INFO(method.name << " " << type << " " << of_a);
            const Solution<double> found =
                solve<double>(of_a * a, of_b * b, "solver.method=" + method.name + " preconditioner.type=" + type);
            CHECK(found.result);
            CHECK(relative_error<double>(found.x * (of_a / of_b), exact) < 1e-5);
        }
    }
}

TEST_CASE("BiCGSTAB gets past the breakdown of a load on identity rows alone", "[verdict][quick]") {
    Sparse<double> a = grid_matrix<double>(12, 12, 1);
    Dense<double> b = Dense<double>::Zero(a.rows());
    for (int i = 0; i < 12; ++i) {
        a.row(i) *= 0;
        a.coeffRef(i, i) = 1;
        b[i] = 1;
    }
    const Solution<double> found = solve(a, b, "solver.method=bicgstab preconditioner.type=none");
    CHECK(found.result);
    CHECK(relative_error(found.x, solve_directly(a, b)) < 1e-6);
}

TEST_CASE("Each way to fail has its status, and leaves x finite", "[verdict][quick]") {
    const Sparse<double> grid = grid_matrix<double>(12, 12, 1, 2);
    const auto fails = [](const Sparse<double>& a, const std::string& settings, Status status, const char* cause) {
        const Solution<double> found = solve<double>(a, random_vector<double>(a.rows()), settings);
        CHECK(name_of(found.result.status) == name_of(status));
        CHECK_CONTAINS(found.result.message, cause);
        CHECK(found.x.allFinite());
    };
    fails(grid.triangularView<Eigen::Lower>(), "solver.method=cg preconditioner.type=none", Status::not_symmetric,
          "problem.mirror");
    Sparse<double> changed = grid;
    changed.diagonal().array() -= 3;
    fails(changed, "solver.method=cg preconditioner.type=none", Status::not_definite, "indefinite");
    changed = grid;
    changed.row(16) *= 0;
    fails(changed, "", Status::empty_row, "row 17");
    fails(floating(grid), "", Status::inconsistent, "solver.project_rhs");
    fails(from_entries<double>(2, 2, {{0, 1, 1}, {1, 0, -1}}),
          "solver.method=gmres solver.restart=1 preconditioner.type=none", Status::stagnated, "solver.restart");
}

TEST_CASE("Each floating region is found, and has zero mean in x", "[verdict][quick]") {
    const Sparse<double> grid = grid_matrix<double>(16, 15, 1, 5);
    const Sparse<double> a = interleaved({floating(grid), grid, floating(3 * grid)});
    Dense<double> exact = random_vector<double>(a.rows());
    Dense<double> excess = Dense<double>::Zero(a.rows());
    for (const int k : {0, 2}) {
        const auto region = Eigen::seqN(k, grid.rows(), 3);
        exact(region).array() -= exact(region).mean();
        excess(region).array() = k + 1;
    }
    const Dense<double> b = a * exact;
    for (const std::string settings : {"", "preconditioner.type=amg", "solver.method=gmres preconditioner.type=ilu0",
                                       "preconditioner.type=amg solver.many_solves=true", "precision=mixed"}) {
        INFO(settings);
        const Solution<double> balanced = solve(a, b, settings);
        CHECK(balanced.result);
        CHECK(relative_error(balanced.x, exact) < 1e-5);
        CHECK_CONTAINS(balanced.notes, "2 found");

        const Solution<double> projected = solve<double>(a, b + excess, settings + " solver.project_rhs=true");
        CHECK(projected.result);
        CHECK(relative_error(projected.x, exact) < 1e-5);
        CHECK(std::abs(projected.result.inconsistency - excess.norm() / (b + excess).norm()) < 1e-12);
    }
    CHECK(solve(a, excess, "solver.project_rhs=true").x.isZero(1e-12));
}

TEST_CASE("A singular matrix that is not symmetric is solved, and not called inconsistent", "[verdict][quick]") {
    const Sparse<double> a = floating(grid_matrix<double>(10, 9, 1, 2, 1));
    Dense<double> exact = random_vector<double>(a.rows());
    exact.array() -= exact.mean();
    const Solution<double> found = solve<double>(a, a * exact);
    CHECK(found.result);
    CHECK(relative_error(found.x, exact) < 1e-5);
}

TEMPLATE_TEST_CASE("A null space can be given, and is checked", "[verdict][quick]", double, ComplexDouble) {
    const Dense<TestType> scale = random_vector<TestType>(90).array() + 2;
    const Sparse<TestType> plain = floating(grid_matrix<double>(10, 9, 1, 2)).cast<TestType>();
    const Sparse<TestType> a = scale.conjugate().asDiagonal() * plain * scale.asDiagonal();
    const Dense<TestType> null = scale.cwiseInverse();
    Solver<TestType> solver(upload(a), options("solver.project_rhs=true"), {.null_space = in(null)});
    const Dense<TestType> b = random_vector<TestType>(90, 2);
    Dense<TestType> x = b;
    CHECK(solver.solve(in(b), out(x)));
    CHECK(std::abs(null.dot(x)) < 1e-10);
    CHECK(relative_error<TestType>(a * x, b - null * (null.dot(b) / null.squaredNorm())) < 1.1e-8);

    CHECK_CONTAINS(refusal([&] { Solver<TestType>(upload(a), {}, {.null_space = in(scale)}); }), "is not zero");
    CHECK_CONTAINS(refusal([&] { Solver<TestType>(upload(a), {}, {.null_space = in(null).first(7)}); }),
                   "sizes differ");
}

TEST_CASE("A solve that runs out of time can be taken up again", "[verdict][quick]") {
    const Sparse<double> a = grid_matrix<double>(40, 40, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    Solver<double> solver(upload(a), options("solver.max_seconds=0.01"));
    solver.set_monitor([](int iteration, double) {
        if (iteration == 5) std::this_thread::sleep_for(std::chrono::milliseconds(11));
        return true;
    });
    Dense<double> x = Dense<double>::Zero(a.rows());
    const Result result = solver.solve(in(b), out(x));
    CHECK(result.status == Status::time_limit);
    CHECK(std::abs(relative_error<double>(a * x, b) - result.relative_residual) < 1e-12);
    CHECK(Solver<double>(upload(a)).solve(in(b), out(x)));
}

TEST_CASE("Running out of memory names the amount, and leaves the context usable", "[verdict]") {
    const Sparse<double> a = grid_matrix<double>(20, 20, 1, 2);
    CHECK_CONTAINS(refusal([] { (void)context().allocate(std::size_t{1} << 50); }, Fault::machine), "needs 1");
    CHECK_CONTAINS(refusal([&] { Solver<double>(upload(a), options("solver.max_bytes=1000")); }, Fault::machine),
                   "out of memory");
    CHECK(solve(a, random_vector<double>(a.rows())).result);
}

}  // namespace krylite::test
