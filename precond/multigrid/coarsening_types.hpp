// The list of coarsenings.
#pragma once

#include "core/kinds.hpp"

/// Each is a function `CoarseningKind NAME_coarsening()` in a source file of its own.
#define KRYLITE_COARSENINGS(X) \
    X(plain)                   \
    X(smoothed)                \
    X(adaptive)

namespace krylite {

enum class CoarseningType { KRYLITE_COARSENINGS(KRYLITE_AS_ENUMERATOR) };

constexpr Option aggregation_option{
    .key = "aggregation",
    .default_value = "auto",
    .words = "auto" KRYLITE_COARSENINGS(KRYLITE_AS_WORD),
    .help =
        "In amg, plain sets up faster and smoothed solves faster; adaptive smooths only the anisotropic levels. auto "
        "is adaptive, or smoothed for a near-null space, for many solves, and where plain is slow without symmetry"};

}  // namespace krylite
