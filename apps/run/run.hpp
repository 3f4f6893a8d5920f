// One whole run: from a configuration to the system, the solve and the output files.
#pragma once

#include <filesystem>
#include <tuple>

#include "apps/run/report.hpp"
#include "core/matrix_data.hpp"
#include "krylite/solver.hpp"

namespace krylite::app {

using Registries = std::tuple<Registry<double>, Registry<ComplexDouble>>;

struct RunSettings {
    int repeats = 0;                             ///< further set-ups and solves, whose median times are reported
    Monitor monitor{};                           ///< may be empty
    std::filesystem::path config_file{};         ///< where the options came from, which no output may replace
    std::function<void(bool)> on_iterating{};    ///< told true as a solve starts, and false as a set-up does
    Registries registries{};                     ///< where `user:NAME` is looked up
    std::optional<Communicator> communicator{};  ///< of several ranks that share the run
    bool spares_gpu = false;  ///< `device: auto` takes the CPU for a system that is solved before a GPU would wake
};

/// With ranks, rank 0 has the whole report, and the whole solution if an output or `problem.exact` needs it.
struct Run {
    Report report;
    AnyDense solution;
};

/// The outputs are written whether or not the solve converges. If it throws, none is.
Run run(const Options& options, const RunSettings& settings = {});

}  // namespace krylite::app
