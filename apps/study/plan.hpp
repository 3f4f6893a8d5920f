// A study file, as the list of runs that it asks for.
#pragma once

#include "core/option.hpp"
#include "krylite/study.hpp"

namespace krylite::study {

/// How each run is measured.
struct Procedure {
    bool times_products = false;
    int repeats = 0;
    bool traces_residual = false;
    bool traces_error = false;
};

struct Case {
    StudyRow row;  ///< with its part and its choices alone
    Options options;
};

struct Plan {
    std::string title;
    std::string text;  ///< of the file
    Procedure procedure;
    std::vector<Case> cases;  ///< part by part; in each, the last axis varies fastest
};

/// The name of the axis that named variants make.
inline constexpr std::string_view variant_axis = "variant";

/// The keys of the `study` section but its title, which is free text.
OptionTable study_option_table();

/// Checks every value of every run, so that a slip is found before the first.
Plan read_plan(const std::filesystem::path& file, const Options::Values& overrides);

}  // namespace krylite::study
