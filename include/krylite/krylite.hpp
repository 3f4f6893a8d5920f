#pragma once

#include "krylite/solver.hpp"  // IWYU pragma: export
