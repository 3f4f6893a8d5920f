// OpenMP's threads do not survive a fork.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

constexpr int threads = 2;

bool solves_on_threads(const Sparse<double>& a) {
    const Dense<double> exact = random_vector<double>(a.rows());
    const Dense<double> b = a * exact;
    Dense<double> x = Dense<double>::Zero(a.rows());
    Solver<double> solver(Matrix<double>(Context("cpu"), to_csr(a).view()));
    const Result result = solver.solve(in(b), out(x));
    int team = 0;
#pragma omp parallel reduction(+ : team)
    ++team;
    return result.status == Status::converged && relative_error(x, exact) < 1e-5 && team == threads;
}

}  // namespace

TEST_CASE("After a fork, the child and the parent both solve on threads") {
    const int threads_before = omp_get_max_threads();
    omp_set_num_threads(threads);
    const Sparse<double> a = grid_matrix<double>(30, 30, 30);
    CHECK(solves_on_threads(a));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);  // so that a hang is a failure
        _exit(solves_on_threads(a) ? 0 : 1);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
    CHECK(solves_on_threads(a));
    omp_set_num_threads(threads_before);
}

}  // namespace krylite::test
