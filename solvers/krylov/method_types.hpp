// The list of Krylov methods.
#pragma once

#include "core/kinds.hpp"

/// Each is a function `MethodKind NAME_method()` in a source file of this folder.
#define KRYLITE_METHODS(X) \
    X(cg)                  \
    X(fcg)                 \
    X(minres)              \
    X(bicgstab)            \
    X(gmres)               \
    X(fgmres)

namespace krylite {

enum class MethodType { KRYLITE_METHODS(KRYLITE_AS_ENUMERATOR) };

constexpr Option method_option{.key = "method",
                               .default_value = "auto",
                               .words = "auto" KRYLITE_METHODS(KRYLITE_AS_WORD),
                               .help = "The Krylov method; auto chooses from the matrix and the preconditioner"};

/// The scope of the outermost one.
inline Scope solver_scope(const Options& options) { return Scope(options).child("solver"); }

}  // namespace krylite
