// What the commands that take a configuration or a matrix share.
#pragma once

#include "apps/commands.hpp"
#include "core/matrix_data.hpp"
#include "krylite/options.hpp"

namespace krylite::app {

/// Of one `--set`.
std::pair<std::string_view, std::string_view> key_and_value(std::string_view setting);

/// The input file's options, with the settings applied.
Options configure(const InputArguments& arguments);

/// The matrix alone, of any shape. What its reader had to assume goes to standard error.
AnyCsr load_and_tell_notes(const Options& options);

}  // namespace krylite::app
