// Every configuration key in one table, and the checks that follow from it.
#pragma once

#include <string>
#include <string_view>

#include "core/option.hpp"

namespace krylite {

const OptionTable& schema();

/// Whether the key stands for many, as "problem.boundary.NAME.neumann" does. A name is any text without a dot.
bool has_name(const Option& option);

/// `key` as it is declared: with NAME in place of the name that it holds, if any, and without the parts that it lies
/// in. So "preconditioner.smoother.omega" gives "preconditioner.omega".
std::string generic_key(std::string_view key);

/// Whether the option takes numbers and formulas, alone or in a list.
bool takes_formulas(const Option& option);

/// The declaration of a key that takes a value, or else null.
const Option* find_option(std::string_view key);

/// Throws for an unknown key, naming the nearest valid one.
const Option& option_named(std::string_view key);

/// Whether `name` holds keys, as "solver" does.
bool is_section(std::string_view name);

/// The error for a name that is neither a key nor a section.
Error unknown_key(std::string_view key, bool holds_keys);

/// The one spelling of `value` that readers of the option see. Throws if the option does not take it.
std::string canonical_value(const Option& option, std::string_view value);

/// Whether a canonical value is a path, as opposed to a word such as `ones`.
bool names_a_file(const Option& option, std::string_view value);

/// What the option takes, for people: "auto, or a whole number from 1 to 32".
std::string accepted_values(const Option& option);

}  // namespace krylite
