// Every format and kernel, with every method and preconditioner, against Eigen's direct solution.
#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

template <class T>
void check_all_solvers(const Sparse<T>& a, const Dense<T>& b, const Dense<T>& exact, bool symmetric,
                       const std::string& storage, const std::vector<std::string>& types = preconditioners) {
    const Matrix<T> matrix = upload(a);
    for (const MethodChoice& method : methods) {
        if (method.needs_symmetry && !symmetric) continue;
        for (const std::string& preconditioner : types) {
            if (preconditioner == "ic0" && !symmetric) continue;
            const std::string settings =
                storage + " solver.method=" + method.name + " preconditioner.type=" + preconditioner;
            INFO(a.rows() << " rows, " << settings);
            Dense<T> x = Dense<T>::Zero(b.size());
            const Result result = Solver<T>(matrix, options(settings)).solve(in(b), out(x));
            CHECK(result.message.empty());
            CHECK(result.status == Status::converged);
            const double residual = relative_error<T>(a * x, b);
            CHECK(residual <= 1.001e-8);
            CHECK(std::abs(result.relative_residual - residual) < 1e-13);
            CHECK(std::ssize(result.history) == result.iterations + 1);
            CHECK(relative_error(x, exact) < 1e-6);
        }
    }
}

/// One very long row and column, among short ones.
template <class T>
Sparse<T> arrow(int n, bool symmetric) {
    return made_dominant(random_matrix<T>(n, n, [=](int i) { return i == n / 3 ? n : i % 2; }), symmetric);
}

}  // namespace

TEST_CASE("Every storage, method and preconditioner solves like Eigen", "[suite]") {
    struct Example {
        Sparse<double> a;
        bool symmetric, has_structure;
        std::vector<std::string> types = preconditioners;
    };
    const Example examples[] = {{from_entries<double>(1, 1, {{0, 0, 4}}), true, true},
                                {grid_matrix<double>(7, 9, 5, 3), true, true},
                                {grid_matrix<double>(9, 7, 1, 3, 1.5), false, true},
                                {arrow<double>(131, true), true, false},
                                // A row longer than a GPU block makes ELL and complete factors dense, and so slow.
                                {arrow<double>(1061, true), true, false, {"jacobi"}}};
    for (const Example& example : examples) {
        const Dense<double> b = random_vector<double>(example.a.rows());
        const Dense<double> exact = solve_directly(example.a, b);
        for (const Storage& storage : storages) {
            if (storage.needs_structure && !example.has_structure) continue;
            check_all_solvers(example.a, b, exact, example.symmetric, storage.settings, example.types);
        }
    }
}

TEST_CASE("Every preconditioner saves iterations, and one that does nothing is caught", "[suite][quick]") {
    // Unknowns in many units, so that even a diagonal has something to mend.
    const Dense<double> units = (1.5 * random_vector<double>(400, 2)).array().exp();
    const Sparse<double> a = units.asDiagonal() * grid_matrix<double>(20, 20, 1, 3) * units.asDiagonal();
    const Dense<double> b = random_vector<double>(a.rows());
    const LinearOperator<double> identity{.rows = 400,
                                          .apply = [](const double* x, double* y) { std::copy_n(x, 400, y); },
                                          .on_host = true,
                                          .is_definite = true};
    for (const MethodChoice& method : methods) {
        const auto iterations_with = [&](const std::string& type) {
            const Options settings =
                options("solver.stop=plain solver.method=" + method.name + " preconditioner.type=" + type);
            Dense<double> x = Dense<double>::Zero(b.size());
            return Solver<double>(upload(a), settings, {.preconditioner = identity}).solve(in(b), out(x)).iterations;
        };
        const int most = iterations_with("none") / 2;
        CHECK(iterations_with("user") > most);
        for (const std::string& type : preconditioners) {
            INFO(method.name << " with " << type);
            if (type != "none") CHECK(iterations_with(type) <= most);
        }
    }
}

TEST_CASE("Every method and preconditioner takes a very long row", "[suite]") {
    const Sparse<double> a = arrow<double>(1061, true);
    const Dense<double> b = random_vector<double>(a.rows());
    check_all_solvers(a, b, solve_directly(a, b), true, "");
}

TEMPLATE_TEST_CASE("Every method and preconditioner solves seeded random systems", "[suite][quick]", double,
                   ComplexDouble) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        const auto n = int(33 + seed * seed * 29);
        const bool symmetric = seed % 2 == 0;
        const auto a =
            made_dominant(random_matrix<TestType>(n, n, [=](int i) { return i % int(4 * seed); }, seed), symmetric);
        const Dense<TestType> b = random_vector<TestType>(n, seed);
        for (const char* precision : {"precision=double", "precision=mixed"})
            check_all_solvers(a, b, solve_directly(a, b), symmetric, precision);
    }
}

TEMPLATE_TEST_CASE("Every storage works in single precision", "[suite][quick]", double, ComplexDouble) {
    const Sparse<TestType> a = grid_matrix<TestType>(9, 7, 6, 3);
    const Dense<TestType> b = random_vector<TestType>(a.rows());
    for (const Storage& storage : storages) {
        for (const std::string method : {"cg", "bicgstab"}) {
            INFO(storage.settings << ", " << method);
            const auto found = solve(a, b, storage.settings + " precision=single solver.method=" + method);
            CHECK(found.result.status == Status::converged);
            CHECK(relative_error<TestType>(a * found.x, b) <= 1.001e-5);
        }
    }
}

TEST_CASE("Empty rows with no load do not hinder any storage or method", "[suite]") {
    Sparse<double> a = grid_matrix<double>(11, 9, 1, 2);
    a.prune([](auto i, auto j, double) { return i % 10 != 3 && j % 10 != 3; });
    const Dense<double> b = a * random_vector<double>(a.rows());
    for (const Storage& storage : storages) {
        for (const MethodChoice& method : methods) {
            INFO(storage.settings << ", " << method.name);
            const Solution<double> found = solve(a, b, storage.settings + " solver.method=" + method.name);
            CHECK(found.result.status == Status::converged);
            CHECK(relative_error<double>(a * found.x, b) <= 1.001e-8);
        }
    }
}

}  // namespace krylite::test
