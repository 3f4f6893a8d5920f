// A system that was not solved, as files that `krylite solve` takes.
#pragma once

#include <filesystem>
#include <map>

#include "core/matrix_data.hpp"
#include "core/option.hpp"

namespace krylite::io {

constexpr Option dump_option{
    .key = "solver.dump_to",
    .kind = Option::Kind::path,
    .default_value = "",
    .help =
        "A folder in which each system that is not solved is saved with its configuration, ready for krylite solve"};

/// Writes a new folder within the one that the options name, and returns the configuration file in it.
/// `vectors` go by their keys, such as "problem.rhs".
std::filesystem::path dump_system(const Options& options, AnyCsr matrix,
                                  const std::map<std::string, AnyDense>& vectors);

}  // namespace krylite::io
