// The files that the `output` keys name.
#pragma once

#include <filesystem>

#include "apps/run/problem.hpp"
#include "apps/run/report.hpp"

namespace krylite::app {

/// Throws if an output cannot be written, is named for a format that it cannot have, or would replace an input, the
/// `config_file` or another output.
void check_outputs(const Options& options, const std::filesystem::path& config_file);

struct NamedOutput {
    std::filesystem::path path;
    std::string_view name;
};

/// The same, but for the format, for outputs that no key names. Messages call each by its `name`.
void check_outputs(const std::vector<NamedOutput>& outputs, const Options& options,
                   const std::filesystem::path& config_file);

/// Throws if the solution is to be written in a VTK format that the problem cannot have.
void check_solution_format(const Problem& problem);

/// Writes those that the report's configuration names. None replaces an earlier file until all are written.
void write_outputs(const Report& report, const AnyDense& solution,
                   const problems::Discretisation* discretisation = nullptr);

}  // namespace krylite::app
