// The list of preconditioners, and what others may know about one without knowing which it is.
#pragma once

#include <algorithm>

#include "core/kinds.hpp"

/// Each is a function `PreconditionerKind NAME_preconditioner()` in a source file of its own.
#define KRYLITE_PRECONDITIONERS(X) \
    X(none)                        \
    X(jacobi)                      \
    X(l1_jacobi)                   \
    X(block_jacobi)                \
    X(chebyshev)                   \
    X(dilu)                        \
    X(ssor)                        \
    X(ilu0)                        \
    X(ic0)                         \
    X(iluk)                        \
    X(ilut)                        \
    X(lu)                          \
    X(dense_inverse)               \
    X(amg)                         \
    X(krylov)                      \
    X(field_split)                 \
    X(user)

namespace krylite {

enum class PreconditionerType { KRYLITE_PRECONDITIONERS(KRYLITE_AS_ENUMERATOR) };

constexpr Option type_option{.key = "type",
                             .default_value = "auto",
                             .words = "auto" KRYLITE_PRECONDITIONERS(KRYLITE_AS_WORD) "|user:NAME",
                             .help =
                                 "The preconditioner; auto chooses from the matrix, and moves to a stronger one if the "
                                 "solve stalls. user is your own, through the library"};

/// The scope of the outermost one.
inline Scope preconditioner_scope(const Options& options) { return Scope(options).child("preconditioner"); }

/// How the steps of a method reach a GPU, from the fastest way to the most general.
enum class Pacing {
    in_rounds,   ///< several are recorded together
    one_by_one,  ///< each is so many kernels that recording more would only cost time
    unrecorded,  ///< they call the host
};

/// What a Hermitian A must be like for M to be Hermitian and definite, as CG and MINRES need it.
enum class Definite { always, if_diagonal_is, if_matrix_is, never };

struct PreconditionerTraits {
    Definite definite = Definite::if_diagonal_is;
    bool varies = false;  ///< from call to call, so that it needs a flexible method
    Pacing pacing = Pacing::in_rounds;
    bool borrows_matrix = false;           ///< it multiplies by `SystemMatrix::product`, and cannot outlast that
    bool needs_callers_numbering = false;  ///< the system must not be renumbered
    bool reduces_smooth_error = false;     ///< as fast as any other, so that a small residual hides little
    bool bounds_spectrum = false;          ///< M A has no eigenvalue above 1 if A is definite
    bool is_direct = false;                ///< M is the inverse, but for rounding
    int named_node_size = 0;               ///< it or a part takes this many rows together, so a renumbering must too

    /// Takes on what a part within this one passes up.
    void include(const PreconditionerTraits& part) {
        definite = std::max(definite, part.definite);
        named_node_size = std::max(named_node_size, part.named_node_size);
        varies = varies || part.varies;
        pacing = std::max(pacing, part.pacing);
    }
};

}  // namespace krylite
