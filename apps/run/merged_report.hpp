#pragma once

#include "apps/run/report.hpp"
#include "core/ranks.hpp"

namespace krylite::app {

/// Makes rank 0's report speak for all ranks. Choices on which they differ go back to what was `asked`.
void merge_reports(Ranks& ranks, Report& report, const Options& asked);

}  // namespace krylite::app
