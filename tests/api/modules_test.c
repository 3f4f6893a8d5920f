/* Solves with options from the YAML file that it is given, and checks which libraries are loaded when.
   tests/package.cmake builds it against an installed and moved library. */
#include <krylite/krylite.h>
#include <stdio.h>
#include <string.h>

static int is_loaded(const char* library) {
    char line[4096];
    int found = 0;
    FILE* maps = fopen("/proc/self/maps", "r");
    while (maps != NULL && fgets(line, sizeof line, maps) != NULL) found |= strstr(line, library) != NULL;
    if (maps != NULL) (void)fclose(maps);
    return found;
}

static int fail(const char* cause) {
    (void)fprintf(stderr, "%s\n", cause);
    return 1;
}

/* The arguments are a plain YAML file, and a compressed one that holds a formula. */
int main(int count, char** arguments) {
    const int32_t starts[] = {0, 1};
    const double two = 2;
    double x = 0;
    const krylite_matrix a = {KRYLITE_CSR,           0, 1, krylite_int32s(starts, 2), krylite_int32s(starts, 1),
                              krylite_reals(&two, 1)};
    if (count != 3) return fail("it takes two files");

    krylite_solver* solver = krylite_create();
    if (krylite_read_options(solver, arguments[1]) || krylite_set_matrix(solver, &a, NULL) ||
        krylite_solve(solver, krylite_reals(&two, 1), krylite_reals(&x, 1), 1)) {
        return fail(krylite_message(solver));
    }
    krylite_destroy(solver);
    if (is_loaded("/libarchive") || is_loaded("/libmuparser")) return fail("a solve loaded libarchive or muParser");

    solver = krylite_create();
    if (krylite_read_options(solver, arguments[2])) return fail(krylite_message(solver));
    krylite_destroy(solver);
    if (!is_loaded("/libarchive") || !is_loaded("/libmuparser")) return fail("this test cannot see what is loaded");
    return 0;
}
