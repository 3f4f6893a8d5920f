/* -u'' = 2 on (0, 1) with u = 0 at both ends. Central differences give u = x (1 - x) exactly. */
#include <krylite/krylite.h>
#include <math.h>
#include <stdio.h>

enum { n = 200 };

int main(void) {
    const double h = 1.0 / (n + 1);
    int32_t row_start[n + 1] = {0}, column[3 * n], entries = 0;
    double value[3 * n], b[n], u[n] = {0};
    for (int i = 0; i < n; ++i) {
        for (int j = i - 1; j <= i + 1; ++j) {
            if (j < 0 || j == n) continue;
            column[entries] = j;
            value[entries++] = j == i ? 2 : -1;
        }
        row_start[i + 1] = entries;
        b[i] = 2 * h * h;
    }
    const krylite_matrix a = {.layout = KRYLITE_CSR,
                              .rows = n,
                              .row = krylite_int32s(row_start, n + 1),
                              .column = krylite_int32s(column, entries),
                              .value = krylite_reals(value, entries)};

    krylite_solver* solver = krylite_create();
    krylite_result result = {0};
    const int failed = krylite_set_option(solver, "solver.rtol", "1e-10") || krylite_set_matrix(solver, &a, NULL) ||
                       krylite_solve(solver, krylite_reals(b, n), krylite_reals(u, n), 1) ||
                       krylite_get_result(solver, 0, &result);
    if (failed) fprintf(stderr, "%s\n", krylite_message(solver));
    krylite_destroy(solver);

    double error = 0;
    for (int i = 0; i < n; ++i) error = fmax(error, fabs(u[i] - (i + 1) * h * (1 - (i + 1) * h)));
    printf("%d iterations, largest error %.1e\n", result.iterations, error);
    return failed || error > 1e-9;
}
