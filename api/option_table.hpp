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

/// The keys that name a file with one number for each row. `Hints::data` carries each table to the set-up.
OptionTable data_option_table();

constexpr std::string_view data_prefix = "problem.";
/// A table's name in `Hints::data`.
inline std::string data_name(const Option& option) { return std::string(option.key.substr(data_prefix.size())); }

}  // namespace krylite
