/* The C interface, described in docs/c.md. Arrays lie in host or device memory, and no call keeps a pointer to one. */
#ifndef KRYLITE_KRYLITE_H
#define KRYLITE_KRYLITE_H

/* NOLINTBEGIN(modernize-*) */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One system with its options, its last results and its last message. It serves one thread at a time. */
typedef struct krylite_solver krylite_solver;

typedef enum krylite_status {
    KRYLITE_OK = 0,
    KRYLITE_NOT_SOLVED = 1, /* x holds the best finite iterate */
    KRYLITE_BAD_INPUT = 2,
    KRYLITE_MACHINE_FAILED = 3, /* no such device, out of memory */
    KRYLITE_CALLBACK_FAILED = 4
} krylite_status;

/* A complex number is two doubles, the real part first. */
enum krylite_type { KRYLITE_REAL = 0, KRYLITE_COMPLEX = 1, KRYLITE_INT32 = 2, KRYLITE_INT64 = 3 };
enum krylite_layout { KRYLITE_CSR = 0, KRYLITE_CSC = 1, KRYLITE_TRIPLETS = 2 };

typedef struct krylite_array {
    const void* data;
    int64_t size; /* in numbers */
    int type;     /* a krylite_type */
} krylite_array;

krylite_array krylite_reals(const double* data, int64_t size);
krylite_array krylite_complexes(const void* data, int64_t size);
krylite_array krylite_int32s(const int32_t* data, int64_t size);
krylite_array krylite_int64s(const int64_t* data, int64_t size);

/* A square matrix. Entries may come in any order within a row or column, and those in one place are summed. */
typedef struct krylite_matrix {
    int layout;           /* a krylite_layout */
    int base;             /* the number of the first row, column and entry: 0 or 1 */
    int64_t rows;         /* with a communicator, this rank's */
    krylite_array row;    /* of each entry; in CSR, where each row starts, and where the last one ends */
    krylite_array column; /* likewise */
    krylite_array value;
} krylite_matrix;

/* A square linear map that is known only by its action. */
typedef struct krylite_operator {
    int32_t rows;
    int type; /* KRYLITE_REAL or KRYLITE_COMPLEX */
    /* y = A x in the device's memory, queued on `stream` (null on the CPU). Anything but 0 ends the solve. */
    int (*apply)(void* user, const void* x, void* y, void* stream);
    void* user;
    int on_host;     /* x and y are to be in host memory even on a GPU */
    int is_definite; /* Hermitian and positive definite, so that `auto` may take CG */
    int varies;      /* a preconditioner that differs from call to call */
} krylite_operator;

/* What the caller knows about A beyond its entries. Leave at zero what you do not have. */
typedef struct krylite_hints {
    krylite_array null_space;      /* vectors, one after another, that A sends to zero */
    krylite_array near_null_space; /* vectors that A makes small */
    krylite_array coordinates;     /* for elasticity: x0, y0, z0, x1, ... */
    int dimensions;                /* of the coordinates: 2 or 3 */
    krylite_operator preconditioner;
} krylite_hints;

typedef struct krylite_result {
    const char* status;  /* "converged", "iteration_limit", ... */
    const char* message; /* the cause and what to try; empty on success */
    int converged;
    int iterations;
    double relative_residual; /* ||b - A x|| / ||b||, recomputed */
    double inconsistency;     /* the share of b that no x can meet, where the null space is known */
    krylite_array history;    /* the method's own relative residual at the start and after each iteration */
    double estimated_error;   /* of x, relative, in its worst field or region; infinite if it was not estimated */
} krylite_result;

/* Estimates for the preconditioned matrix. */
typedef struct krylite_spectrum {
    double smallest_eigenvalue, largest_eigenvalue, condition_number;
} krylite_spectrum;

/* Told of each iteration. Anything but 0 cancels the solve. */
typedef int (*krylite_monitor)(void* user, int iteration, double relative_residual);
/* Fills in `preconditioner` for `a`, which is CSR from 0 in the device's memory and lasts for the call. 0 is success.
 */
typedef int (*krylite_factory)(void* user, const krylite_matrix* a, krylite_operator* preconditioner);

/* Null if memory ran out, which every other call then reports. */
krylite_solver* krylite_create(void);
void krylite_destroy(krylite_solver* solver);
/* Why the last call that returns a status failed, or "" if it did not. It lasts until the next such call. */
const char* krylite_message(const krylite_solver* solver);

/* Before the set-up. docs/options.md lists the keys. */
krylite_status krylite_set_option(krylite_solver* solver, const char* key, const char* value);
krylite_status krylite_read_options(krylite_solver* solver, const char* yaml_path);
/* A cudaStream_t for all work, which must outlive the solver. */
krylite_status krylite_set_stream(krylite_solver* solver, void* stream);
/* Shares the system among MPI ranks, as docs/mpi.md describes. It takes MPI_Comm_c2f(comm), which it duplicates.
   A matrix is then this rank's rows with global columns, and a vector this rank's part. */
krylite_status krylite_set_communicator(krylite_solver* solver, int fortran_handle);
/* A table with one real or whole number for each row, such as "fields". It is copied, by way of the device, stream and
   communicator that are set so far. */
krylite_status krylite_set_data(krylite_solver* solver, const char* name, krylite_array values);
/* For `user:NAME` in the options. */
krylite_status krylite_register_operator(krylite_solver* solver, const char* name, const krylite_operator* a);
krylite_status krylite_register_preconditioner(krylite_solver* solver, const char* name, krylite_factory factory,
                                               void* user);

/* The set-up, which may be done again for another system. `hints` may be null. */
krylite_status krylite_set_matrix(krylite_solver* solver, const krylite_matrix* a, const krylite_hints* hints);
/* Matrix-free. A null `a` stands for the registered operator that `problem.operator` names. */
krylite_status krylite_set_operator(krylite_solver* solver, const krylite_operator* a, const krylite_hints* hints);

/* New values, in the order of the matrix's arrays. */
krylite_status krylite_update_values(krylite_solver* solver, krylite_array values);
/* At any time between solves. A null `monitor` removes it. */
krylite_status krylite_set_monitor(krylite_solver* solver, krylite_monitor monitor, void* user);
/* For `count` right-hand sides, one after another. x holds the guesses, and is overwritten with the solutions. */
krylite_status krylite_solve(krylite_solver* solver, krylite_array b, krylite_array x, int count);

/* Of right-hand side `index`, from 0, of the last solve. Its pointers last until the next solve or set-up. */
krylite_status krylite_get_result(krylite_solver* solver, int index, krylite_result* result);
/* All zero unless the last solve was by CG or GMRES and took a step. */
krylite_status krylite_get_spectrum(krylite_solver* solver, krylite_spectrum* spectrum);
/* After the set-up, `auto` is resolved. The text lasts until the next call of this or the two below. */
krylite_status krylite_get_option(krylite_solver* solver, const char* key, const char** value);
/* The notes on what the solver did unasked, one a line. The text lasts likewise. */
krylite_status krylite_get_notes(krylite_solver* solver, const char** notes);
/* The parts that were built, one a line, indented by depth. The text lasts likewise. */
krylite_status krylite_get_tree(krylite_solver* solver, const char** tree);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
