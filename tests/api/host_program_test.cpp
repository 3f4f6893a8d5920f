// What a simulation does around its solves: traps, other threads, and Krylite inside its own callbacks.
#include <dlfcn.h>
#include <omp.h>

#include <atomic>
#include <cfenv>
#include <thread>

#include "tests/support/choices.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

TEST_CASE("Solves survive floating-point traps, and leave them as they were", "[api]") {
    constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    const Sparse<double> a = grid_matrix<double>(90, 90, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    context().wait();
    std::feclearexcept(FE_ALL_EXCEPT);
#pragma omp parallel
    feenableexcept(traps);
    int solved = 0;
    for (const MethodChoice& method : methods) {
        for (const std::string type : {"ilu0", "amg"})
            solved += solve(a, b, "solver.method=" + method.name + " preconditioner.type=" + type).result ? 1 : 0;
    }
    const int enabled = fegetexcept();
    const int raised = std::fetestexcept(traps);
#pragma omp parallel
    fedisableexcept(traps);
    CHECK(solved == 2 * int(methods.size()));
    CHECK(enabled == traps);
    CHECK(raised == 0);
}

TEST_CASE("A preconditioner can use Krylite after one right-hand side has finished", "[api]") {
    const Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    const Eigen::Index n = a.rows();
    Sparse<double> inverse_diagonal(n, n);
    inverse_diagonal.setIdentity();
    inverse_diagonal.diagonal() = a.diagonal().cwiseInverse();
    Product<double> product(upload(inverse_diagonal));
    const auto size = std::size_t(n);
    const LinearOperator<double> jacobi{
        .rows = Index(n),
        .apply = [&](const double* x, double* y) { product.apply({x, size}, {y, size}); },
        .is_definite = true};
    Dense<double> b = Dense<double>::Zero(2 * n);
    b.tail(n) = random_vector<double>(n);
    Dense<double> x = Dense<double>::Zero(2 * n);
    const std::vector<Result> results =
        Solver<double>(upload(a), {}, {.preconditioner = jacobi}).solve(in(b), out(x), 2);
    CHECK(results[1]);
    CHECK(relative_error<double>(x.tail(n), solve_directly<double>(a, b.tail(n))) < 1e-5);
}

TEST_CASE("Values that are refused leave a factory's preconditioner in place", "[api]") {
    Sparse<double> a = grid_matrix<double>(11, 9, 1, 5);
    a.diagonal() -= a * Dense<double>::Ones(a.rows());
    const Dense<double> null = Dense<double>::Ones(a.rows());
    int made = 0;
    int used = 0;
    Registry<double> registry;
    registry.preconditioners["counted"] = [&](const Matrix<double>& matrix) {
        const auto apply = [&, number = ++made](const double* x, double* y) {
            used = number;
            std::copy_n(x, null.size(), y);
        };
        return LinearOperator<double>{.rows = matrix.rows(), .apply = apply, .on_host = true, .is_definite = true};
    };
    Solver<double> solver(upload(a), options("preconditioner.type=user:counted"),
                          {.null_space = in(null), .registry = &registry});
    const Dense<double> b = a * random_vector<double>(a.rows());
    a.diagonal().array() += 1;
    CHECK_CONTAINS(refusal([&] { solver.update_values(to_csr(a).value); }), "null space");
    Dense<double> x = Dense<double>::Zero(a.rows());
    CHECK(solver.solve(in(b), out(x)));
    CHECK(used == 1);
}

TEST_CASE("Another thread may wait for the whole GPU at any time", "[.gpu]") {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
    REQUIRE(driver != nullptr);
    const auto retain = reinterpret_cast<int (*)(void**, int)>(dlsym(driver, "cuDevicePrimaryCtxRetain"));
    const auto select = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
    const auto synchronize = reinterpret_cast<int (*)()>(dlsym(driver, "cuCtxSynchronize"));
    const Sparse<double> a = grid_matrix<double>(40, 40, 1, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    context().wait();
    std::atomic<int> failures = 0;
    std::jthread other([&](const std::stop_token& stop) {
        void* primary = nullptr;
        failures += retain(&primary, 0) + select(primary);
        while (!stop.stop_requested()) failures += synchronize() != 0 ? 1 : 0;
    });
    for (int round = 0; round < 20; ++round) {
        for (const char* settings : {"preconditioner.type=amg", "preconditioner.type=ilu0", "storage.format=dense"})
            CHECK(solve(a, b, settings).result);
    }
    other = {};
    CHECK(failures == 0);
}

}  // namespace krylite::test
