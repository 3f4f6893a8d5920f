#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "krylite/csr.hpp"
#include "krylite/options.hpp"
#include "krylite/result.hpp"
#include "problems/discretisation.hpp"

namespace krylite::app {

struct Seconds {
    double read = 0;   ///< reading or building the system, and copying it to the device
    double setup = 0;  ///< from CSR arrays on the device to a solver that is ready
    double solve = 0;  ///< the iterations and the final check
};

/// All that is known about one run but the solution.
struct Report {
    std::vector<Result> results;  ///< one for each right-hand side
    std::optional<Spectrum> spectrum;
    std::optional<problems::Errors> errors;
    std::optional<double> mesh_width;  ///< the longest edge of an equation's grid or mesh
    int ranks = 1;
    Offset rows = 0;
    Offset nonzeros = 0;
    Seconds seconds;
    std::size_t peak_bytes = 0;
    std::string hardware;
    std::vector<std::string> notes;
    std::vector<std::string> tree;  ///< the parts that were built, indented by depth; with ranks, rank 0's
    Options config;                 ///< every `auto` resolved

    /// The first failure, if any, with the most iterations and the largest residual of all. It has no history.
    [[nodiscard]] Result overall() const;
};

/// Its "config" has every key, typed and with absolute paths, and is itself a configuration file.
std::string report_json(const Report& report);

/// Its sizes and its groups.
std::string mesh_json(const problems::Mesh& mesh);

/// A column for each result, empty below its last iteration.
std::string history_csv(const std::vector<Result>& results);

}  // namespace krylite::app
