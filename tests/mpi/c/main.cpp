// The C interface on three ranks, from a caller that starts MPI itself. The second rank has no rows.
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <string_view>
#include <vector>

#include "krylite/krylite.h"

int main() {
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    constexpr int64_t size = 50;
    const int64_t first = rank == 0 ? 0 : 20, last = rank == 2 ? size : 20, rows = last - first;

    // -u'' = 2 between two zeros, of which u = (i + 1) (size - i) is the exact solution.
    std::vector<int64_t> start{0}, column;
    std::vector<double> value, b(rows, 2), x(rows);
    for (int64_t i = first; i < last; ++i) {
        for (int64_t j = i - 1; j <= i + 1; ++j) {
            if (j < 0 || j == size) continue;
            column.push_back(j);
            value.push_back(i == j ? 2 : -1);
        }
        start.push_back(std::ssize(column));
    }
    const krylite_matrix a{KRYLITE_CSR,
                           0,
                           rows,
                           krylite_int64s(start.data(), rows + 1),
                           krylite_int64s(column.data(), start.back()),
                           krylite_reals(value.data(), start.back())};

    krylite_solver* solver = krylite_create();
    int failures = 0;
    const auto expect = [&](bool holds, const char* what) {
        if (holds) return;
        std::printf("rank %d: %s: %s\n", rank, what, krylite_message(solver));
        ++failures;
    };
    const auto solve = [&](const double* load) {
        return krylite_solve(solver, krylite_reals(load, rows), krylite_reals(x.data(), rows), 1);
    };
    expect(krylite_set_option(solver, "device", "cpu") == KRYLITE_OK, "an option");
    expect(krylite_set_communicator(solver, MPI_Comm_c2f(MPI_COMM_NULL)) == KRYLITE_BAD_INPUT, "no communicator");
    expect(krylite_set_communicator(solver, MPI_Comm_c2f(MPI_COMM_WORLD)) == KRYLITE_OK, "the communicator");

    krylite_matrix broken = a;
    if (rank == 2) broken.value.data = nullptr;
    expect(krylite_set_matrix(solver, &broken, nullptr) == KRYLITE_BAD_INPUT &&
               std::string_view(krylite_message(solver)).starts_with("value is null"),
           "one rank's bad matrix");
    expect(krylite_set_matrix(solver, &a, nullptr) == KRYLITE_OK, "the set-up");
    expect(solve(rank == 0 ? nullptr : b.data()) == KRYLITE_BAD_INPUT, "one rank's bad b");
    expect(solve(b.data()) == KRYLITE_OK, "the solve");
    for (int64_t i = first; i < last; ++i) expect(std::abs(x[i - first] - double((i + 1) * (size - i))) < 1e-4, "x");

    krylite_destroy(solver);
    MPI_Finalize();
    return failures == 0 ? 0 : 1;
}
