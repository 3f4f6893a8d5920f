#pragma once

#include "apps/study/records.hpp"

namespace krylite::study {

/// A line for each row, with every digit.
std::string results_csv(const std::vector<StudyRow>& rows);

/// One page that needs no other file, and runs no script.
std::string report_html(const Findings& findings);

}  // namespace krylite::study
