#pragma once

#include "core/option.hpp"

namespace krylite {

constexpr Option operator_option{.key = "problem.operator",
                                 .default_value = "",
                                 .words = "user:NAME",
                                 .help = "Through the library, a registered operator in place of a matrix"};

/// The keys of `device`, `precision`, `storage`, `solver` and `preconditioner`.
OptionTable solver_option_table();
OptionTable problem_option_table();
OptionTable output_option_table();

}  // namespace krylite
