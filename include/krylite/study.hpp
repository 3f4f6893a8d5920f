// Sweeps over configurations, with tables and figures. docs/studies.md describes the file.
#pragma once

#include <complex>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "krylite/operator.hpp"

namespace krylite {

struct StudySettings {
    /// Where the results go. By default it is NAME-results in the current folder, for a file NAME.yaml.
    std::filesystem::path folder{};
    /// Keys to set on top of the file, `study` keys among them. A swept key then has this value alone.
    Options::Values overrides{};
    /// Where `preconditioner.type: user:NAME` is looked up, for real and for complex systems.
    Registry<double> registry{};
    Registry<std::complex<double>> complex_registry{};
    /// A change in your own code cannot be seen. So its rows are reused only under the same version, and never without.
    std::string registry_version{};
    /// Called before each run and during its iterations. Returning false ends the study, which can be resumed.
    std::function<bool(std::size_t finished, std::size_t total, const std::string& label)> monitor{};
};

struct StudyRow {
    std::string part{};
    std::vector<std::pair<std::string, std::string>> choices{};  ///< each swept key, or "variant", and its value
    /// As `name_of(Status)`; for a product, "ok" or "wrong"; and "error" for a run that was refused or threw.
    std::string status{};
    std::string message{};
    bool reused = false;                       ///< saved by an earlier study in the same folder
    std::map<std::string, double> measures{};  ///< the numbers of results.csv, such as "iterations"
    /// At the start and after each iteration: "residual", "products", "seconds", "true_residual" and "error".
    std::map<std::string, std::vector<double>> curves{};
    Options::Values config{};  ///< every `auto` resolved
    std::string hardware{};
    std::vector<std::string> notes{};

    explicit operator bool() const { return status == "converged" || status == "ok"; }
};

struct StudyResult {
    std::vector<StudyRow> rows{};
    std::size_t planned = 0;  ///< more than there are rows if the monitor ended the study
    std::filesystem::path folder{};
};

/// Writes results.csv, results.json, figures/*.svg and report.html. A run that fails is a row with its reason.
/// Throws `Error` if the file is wrong or no run at all could be made, and then writes nothing.
KRYLITE_API StudyResult run_study(const std::filesystem::path& file, const StudySettings& settings = {});

}  // namespace krylite
