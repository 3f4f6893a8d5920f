#pragma once

#include "core/option.hpp"

namespace krylite {

/// The keys of `device`, `precision`, `storage`, `solver` and `preconditioner`.
OptionTable solver_option_table();

}  // namespace krylite
