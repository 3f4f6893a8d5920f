// The tree of parts that was built, for the report.
#pragma once

#include "solvers/inner_solver.hpp"

namespace krylite::KRYLITE_DEVICE {

struct BuiltSolver {
    const InnerSettings& settings;
    const StorageReport& storage;
    const SetupLog& log;
};

/// A line for each part with its settings, indented by its depth.
std::string tree_of(const BuiltSolver& built);

/// One for each key that the user changed from its default, and each table that was given, that no part reads.
std::vector<std::string> notes_on_unread_keys(const Options& asked,
                                              const std::map<std::string, Block<double>, std::less<>>& tables,
                                              const BuiltSolver& built);

}  // namespace krylite::KRYLITE_DEVICE
