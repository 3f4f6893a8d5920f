#pragma once

#include "core/ranks.hpp"
#include "apps/run/report.hpp"

namespace krylite::io {

/// Makes rank 0's report speak for all ranks. Choices on which they differ go back to what was `asked`.
void merge_reports(Ranks& ranks, Report& report, const Options& asked);

}  // namespace krylite::io
