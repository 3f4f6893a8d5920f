#pragma once

#include "krylite/solver.hpp"   // IWYU pragma: export
#include "krylite/toolkit.hpp"  // IWYU pragma: export
