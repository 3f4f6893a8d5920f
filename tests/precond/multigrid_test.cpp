#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

const std::string amg = "preconditioner.type=amg ";

/// Springs along the sides and diagonals of a square lattice, held at one end. Returns the nodes' positions too.
std::pair<Sparse<double>, std::vector<double>> truss(int length, int height) {
    Entries<double> entries;
    std::vector<double> positions;
    for (int node = 0; node < length * height; ++node) {
        const int x = node / height, y = node % height;
        positions.insert(positions.end(), {double(x), double(y)});
        for (int axis = 0; axis < 2 && x == 0; ++axis) entries.emplace_back(2 * node + axis, 2 * node + axis, 1);
        for (const auto& [dx, dy] : {std::pair(0, 1), {1, -1}, {1, 0}, {1, 1}}) {
            if (x + dx >= length || y + dy < 0 || y + dy >= height) continue;
            const int other = node + dx * height + dy;
            const std::pair<int, double> stretch[] = {
                {2 * node, -dx}, {2 * node + 1, -dy}, {2 * other, dx}, {2 * other + 1, dy}};
            for (const auto& [i, u] : stretch) {
                for (const auto& [j, v] : stretch) entries.emplace_back(i, j, u * v);
            }
        }
    }
    return {from_entries(2 * length * height, 2 * length * height, entries), positions};
}

template <class T>
int iterations_for(const Sparse<T>& a, const std::string& settings) {
    const Dense<T> b = random_vector<T>(a.rows());
    const Solution<T> found = solve(a, b, amg + settings);
    INFO(settings << ": " << found.notes);
    CHECK(found.result);
    CHECK(relative_error<T>(a * found.x, b) < 1.001e-8);
    CHECK(found.notes.find("moved on") == std::string::npos);
    return found.result.iterations;
}

}  // namespace

TEST_CASE("Multigrid's iterations hardly grow with the grid", "[multigrid]") {
    const std::string settings = GENERATE("preconditioner.aggregation=plain", "solver.many_solves=true");
    const int coarse = iterations_for(grid_matrix<double>(12, 12, 12, 9), settings);
    const int fine = iterations_for(grid_matrix<double>(36, 36, 36, 9), settings);
    CHECK(fine <= 1.5 * coarse);
    CHECK(fine < 25);
}

TEMPLATE_TEST_CASE("Multigrid copes with wind, either sign, and each precision", "[multigrid][quick]", double,
                   ComplexDouble) {
    const Sparse<TestType> a = grid_matrix<TestType>(50, 45, 1, 3);
    CHECK(iterations_for(grid_matrix<TestType>(50, 45, 1, 3, 4), "") < 40);
    CHECK(iterations_for<TestType>(-a, "") < 30);
    for (const char* settings : {"preconditioner.precision=double", "precision=mixed", "solver.method=cg",
                                 "solver.method=minres", "solver.method=bicgstab", "preconditioner.sweeps=1"})
        CHECK(iterations_for(a, settings) < 40);
}

TEST_CASE("Multigrid smooths its transfers where anisotropy calls for it, and only there", "[multigrid][quick]") {
    // Five points or bilinear elements, on cells that conduct `weak` across and 1 along.
    const auto stretched = [](double weak, double beside) {
        constexpr int side = 1500;
        constexpr int lines = 20;
        const double stiffness[] = {-1, 2, -1};
        const double mass[] = {beside, 1 - 2 * beside, beside};
        Entries<double> entries;
        for (int i = 0; i < side * lines; ++i) {
            for (int k = 0; k < 9; ++k) {
                const int x = i % side + k % 3 - 1;
                const int y = i / side + k / 3 - 1;
                const double value = stiffness[k % 3] * mass[k / 3] + weak * mass[k % 3] * stiffness[k / 3];
                if (x >= 0 && x < side && y >= 0 && y < lines && value != 0)
                    entries.emplace_back(i, y * side + x, value);
            }
        }
        return from_entries(side * lines, side * lines, entries);
    };
    const std::string plain = "preconditioner.aggregation=plain";
    CHECK(iterations_for(stretched(1, 0), "") == iterations_for(stretched(1, 0), plain));
    CHECK(iterations_for(stretched(1e-6, 0), "") < 0.9 * iterations_for(stretched(1e-6, 0), plain));
    CHECK(iterations_for(stretched(1e-4, 1.0 / 6), "") < 0.5 * iterations_for(stretched(1e-4, 1.0 / 6), plain));
}

TEST_CASE("Smoothed aggregation takes a K-cycle only where its coarse levels are weak", "[multigrid][quick]") {
    const auto cycle_for = [](const Sparse<double>& a, const std::string& settings, const Hints<double>& hints) {
        const Options all =
            options(amg + "preconditioner.aggregation=smoothed preconditioner.coarse_size=8 " + settings);
        return Solver<double>(upload(a), all, hints).config().get("preconditioner.cycle");
    };
    CHECK(cycle_for(grid_matrix<double>(60, 60, 1), "", {}) == "v");
    const auto [beam, positions] = truss(1000, 3);
    CHECK(cycle_for(beam, "preconditioner.precision=double", {.coordinates = positions, .dimensions = 2}) == "k");
    CHECK(cycle_for(beam, "solver.method=cg", {.coordinates = positions, .dimensions = 2}) == "v");
}

TEST_CASE("Either hierarchy stays within four times the CSR arrays", "[multigrid]") {
    const Context own(device());
    const Sparse<double> a = grid_matrix<double>(44, 44, 44, 9);
    const Matrix<double> resident(own, to_csr(a).view());
    const auto csr_bytes = double(own.live_bytes());
    const Solver<double> solver(resident, options(amg + GENERATE("", "solver.many_solves=true")));
    CHECK(double(own.peak_bytes()) <= 4 * csr_bytes);
}

TEMPLATE_TEST_CASE("Smoothed aggregation follows the wind, and takes new values", "[multigrid][quick]", double,
                   ComplexDouble) {
    const int depth = GENERATE(1, 12);
    const Sparse<TestType> a = grid_matrix<TestType>(24, 22, depth, 3, 1);
    CHECK(iterations_for(a, "solver.many_solves=true") < 25);

    const Sparse<TestType> changed = grid_matrix<TestType>(24, 22, depth, 5, 1.5);
    Solver<TestType> solver(upload(a), options(amg + "solver.many_solves=true"));
    solver.update_values(to_csr(changed).value);
    const Dense<TestType> b = random_vector<TestType>(a.rows());
    Dense<TestType> x = Dense<TestType>::Zero(a.rows());
    CHECK(solver.solve(in(b), out(x)).iterations < 30);
    CHECK(relative_error<TestType>(changed * x, b) < 1.001e-8);
}

TEST_CASE("Multigrid works in the order of a renumbered matrix, and takes new values", "[multigrid][quick]") {
    const Sparse<double> a = grid_matrix<double>(17, 15, 13, 3), changed = grid_matrix<double>(17, 15, 13, 5);
    Solver<double> solver(upload(a), options(amg + "storage.renumber=rcm " + GENERATE("", "solver.many_solves=true")));
    const Dense<double> b = random_vector<double>(2 * a.rows());
    for (const Sparse<double>* matrix : {&a, &changed}) {
        if (matrix != &a) solver.update_values(to_csr(*matrix).value);
        Dense<double> x = Dense<double>::Zero(b.size());
        for (const Result& result : solver.solve(in(b), out(x), 2)) CHECK(result.iterations < 30);
        CHECK(relative_error<double>(*matrix * x.tail(a.rows()), b.tail(a.rows())) < 1.001e-8);
    }
}

TEST_CASE("auto keeps to plain aggregation on a graph with hubs", "[multigrid][quick]") {
    constexpr int rows = 4000;
    const auto [back, settings] =
        GENERATE(std::pair(-0.5, ""), std::pair(-1.0, "solver.method=cg"), std::pair(-1.0, "solver.many_solves=true"));
    Entries<double> entries{{0, 0, 1}};
    for (int i = 1; i < rows; ++i) {
        for (const int j : {i - 1, i % 13 % i})
            entries.insert(entries.end(), {{i, j, -1}, {i, i, 1.01}, {j, i, back}, {j, j, -back}});
    }
    const auto found = solve(from_entries(rows, rows, entries), random_vector<double>(rows), amg + settings);
    CHECK(found.result.status == Status::converged);
    CHECK(found.config.get("preconditioner.aggregation") == "plain");
}

TEST_CASE("auto goes back to plain aggregation where smoothed does not fit", "[multigrid]") {
    const Sparse<double> a = grid_matrix<double>(150, 150, 1, 3, 0.1);
    const Dense<double> b = random_vector<double>(a.rows());
    const auto solve_alone = [&](const std::string& settings) {
        const Context own(device());
        const Vector<double> load(own, in(b));
        Vector<double> x(own, std::vector<double>(a.rows()));
        Solver<double> solver(Matrix<double>(own, to_csr(a).view()), options(amg + settings));
        CHECK(solver.solve(load, x).status == Status::converged);
        return std::pair(solver.config().get("preconditioner.aggregation"), own.peak_bytes());
    };
    const auto [choice, most] = solve_alone("");
    const std::size_t least = solve_alone("preconditioner.aggregation=plain").second;
    REQUIRE((choice == "smoothed" && least < most));
    CHECK(solve_alone("solver.max_bytes=" + std::to_string((least + most) / 2)).first == "plain");
}

TEST_CASE("Multigrid takes penalty rows, a dense row, and entries with no mirror", "[multigrid][quick]") {
    Sparse<double> a = grid_matrix<double>(45, 45, 1, 3);
    SECTION("penalty") {
        for (int i = 0; i < 45; ++i) a.coeffRef(i, i) = 1e30;
    }
    SECTION("dense") {
        for (int j = 1; j < a.rows(); ++j) {
            a.coeffRef(0, j) -= 1e-3;
            a.coeffRef(j, 0) -= 1e-3;
            a.coeffRef(0, 0) += 1e-3;
            a.coeffRef(j, j) += 1e-3;
        }
    }
    SECTION("one-sided") {
        for (int i = 2; i < a.rows(); ++i) {
            a.coeffRef(i, i - 2) -= 1;
            a.coeffRef(i, i) += 1;
        }
    }
    a.makeCompressed();
    CHECK(iterations_for(a, "") < 40);
    CHECK(iterations_for(a, "solver.many_solves=true") < 40);
}

TEST_CASE("Multigrid does not take a wide scalar stencil for blocks", "[multigrid]") {
    Entries<double> entries;
    for (int i = 0; i < 1600; ++i) {
        for (int k = 0; k < 9; ++k) {
            const int x = i % 40 + k % 3 - 1, y = i / 40 + k / 3 - 1;
            if (std::min(x, y) >= 0 && std::max(x, y) < 40) entries.emplace_back(i, x + 40 * y, k == 4 ? 8 : -1);
        }
    }
    const Solver<double> solver(upload(from_entries(1600, 1600, entries)), options(amg + "precision=mixed"));
    CHECK(solver.config().get("preconditioner.block_size") == "1");
}

TEST_CASE("Rigid-body modes make a slender beam easy", "[multigrid][quick]") {
    const auto [a, positions] = truss(120, 12);
    const Dense<double> b = random_vector<double>(a.rows());
    const Options settings = options(amg + "solver.rtol=1e-7");
    const auto iterations = [&, &matrix = a](const Hints<double>& hints) {
        Dense<double> x = Dense<double>::Zero(b.size());
        const Result result = Solver<double>(upload(matrix), settings, hints).solve(in(b), out(x));
        CHECK(relative_error<double>(matrix * x, b) < 1.001e-7);
        return result.iterations;
    };
    Dense<double> modes = Dense<double>::Zero(3 * a.rows());
    for (int i = 0; i < a.rows(); ++i) {
        modes[i % 2 * a.rows() + i] = 1;
        modes[2 * a.rows() + i] = i % 2 == 0 ? -positions[i + 1] : positions[i - 1];
    }
    const int from_positions = iterations({.coordinates = positions, .dimensions = 2});
    CHECK(from_positions < 30);
    CHECK(std::abs(iterations({.near_null_space = in(modes)}) - from_positions) <= 2);
    CHECK(iterations({}) > 1.5 * from_positions);
    CHECK_CONTAINS(refusal([&, &given = positions] { iterations({.coordinates = std::span(given).first(9)}); }),
                   "sizes differ");
}

TEST_CASE("Any smoother and coarse solver copes with dependent modes and with floating regions", "[multigrid][quick]") {
    const std::string part = GENERATE("ssor", "ilu0", "ic0", "chebyshev", "lu");
    const Options settings = options(amg + "preconditioner.coarse_size=10 preconditioner.smoother.type=" + part +
                                     " preconditioner.coarse.type=" + part);
    const auto check = [&](const Sparse<double>& a, const Hints<double>& hints) {
        const Dense<double> b = a * random_vector<double>(a.rows());
        Dense<double> x = Dense<double>::Zero(a.rows());
        const Result result = Solver<double>(upload(a), settings, hints).solve(in(b), out(x));
        INFO(part << ": " << result.message);
        CHECK(result);
        CHECK(result.iterations < 60);
    };
    const std::vector<double> the_same_twice(2 * 40 * 35, 1);
    check(grid_matrix<double>(40, 35, 1, 3), {.near_null_space = the_same_twice});

    Entries<double> chains;
    for (int i = 0; i < 1200; ++i) {
        if (i < 600 ? i > 0 : i % 4 != 0)
            chains.insert(chains.end(), {{i, i, 1}, {i - 1, i - 1, 1}, {i, i - 1, -1}, {i - 1, i, -1}});
    }
    // ILU(0) of a chain is complete, and so as singular as the chain.
    if (part == "ssor") check(from_entries(1200, 1200, chains), {});
}

TEST_CASE("Elasticity is not taken for flow, and its parts stay definite and well coarsened", "[multigrid][quick]") {
    auto [a, positions] = truss(60, 30);
    const Dense<double> b = random_vector<double>(a.rows());
    const Hints<double> hints{.coordinates = positions, .dimensions = 2};
    const auto solver_for = [&](const Sparse<double>& matrix, const std::string& settings) {
        Solver<double> solver(upload(matrix), options(settings), hints);
        Dense<double> x = Dense<double>::Zero(b.size());
        INFO(settings);
        CHECK(solver.solve(in(b), out(x)));
        return solver;
    };
    solver_for(a, "solver.method=cg preconditioner.type=dilu");
    CHECK_CONTAINS(solver_for(a, "preconditioner.type=field_split").notes().front(), "levels of 1800, ");
    // Nodes have two unknowns on the finest level and three below, so no one block size may be reported.
    const Options resolved =
        solver_for(a, amg + "preconditioner.coarse_size=10 preconditioner.smoother.type=block_jacobi").config();
    CHECK(resolved.get("preconditioner.smoother.block_size") == "auto");

    for (int i = 0; i < 60; ++i) {
        a.row(i) *= 0;
        a.coeffRef(i, i) = 1;
    }
    CHECK_CONTAINS(solver_for(a, amg).tree(), "smoother: l1_jacobi");
}

TEST_CASE("A hierarchy is kept, refreshed or rebuilt as asked, and rebuilt by default once it has aged",
          "[multigrid]") {
    const Sparse<double> first = grid_matrix<double>(60, 60, 1);
    Sparse<double> stretched = first;
    for (int i = 0; i < first.rows(); ++i) {
        for (const int j : {i - 60, i + 60}) {
            if (j >= 0 && j < first.rows()) stretched.coeffRef(i, j) -= 300;
            stretched.coeffRef(i, i) += 300;
        }
    }
    const Dense<double> b = random_vector<double>(first.rows());
    const auto series = [&](const std::string& policy, const Sparse<double>& later) {
        Solver<double> solver(upload(first), options(amg + "solver.many_solves=true preconditioner.update=" + policy));
        std::vector<int> iterations;
        for (int step = 0; step < 3; ++step) {
            if (step > 0) solver.update_values(to_csr(later).value);
            Dense<double> x = Dense<double>::Zero(b.size());
            iterations.push_back(solver.solve(in(b), out(x)).iterations);
            CHECK(relative_error<double>((step > 0 ? later : first) * x, b) < 1.001e-8);
        }
        return iterations;
    };
    const int fresh = series("rebuild", stretched)[1];
    const std::vector<int> automatic = series("auto", stretched);
    CHECK(automatic[1] > 2 * fresh);
    CHECK(automatic[2] == fresh);
    CHECK(series("refresh", stretched)[2] == automatic[1]);

    Sparse<double> damped = first;
    damped.diagonal().array() += 0.5;
    CHECK(series("keep", damped)[1] > 2 * series("refresh", damped)[1]);
}

TEST_CASE("auto moves on from what is too slow, remembers it, and keeps within a memory limit", "[multigrid]") {
    Sparse<double> a = grid_matrix<double>(3000, 1, 1);
    a.diagonal().setConstant(2);
    const Dense<double> b = Dense<double>::Ones(a.rows());
    Solver<double> solver(upload(a), options("solver.method=cg"));
    Dense<double> x = Dense<double>::Zero(a.rows());
    CHECK(solver.solve(in(b), out(x)));
    CHECK(solver.config().get("preconditioner.type") != "jacobi");
    CHECK_CONTAINS(solver.notes().at(0), "with jacobi was too slow");
    solver.update_values(to_csr(a).value);
    x.setZero();
    CHECK(solver.solve(in(b), out(x)).iterations < 150);

    const Context own(device());
    const Matrix<double> large(own, to_csr(grid_matrix<double>(20, 20, 20, 3)).view());
    const double limit = 2.6 * double(own.live_bytes());
    Solver<double> lean(large, options("solver.many_solves=true").set("solver.max_bytes", limit));
    CHECK(lean.config().get("preconditioner.type") == "jacobi");
    CHECK(double(own.peak_bytes()) <= limit);
}

}  // namespace krylite::test
