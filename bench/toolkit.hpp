#pragma once

#include <functional>

#include "bench/baseline.hpp"

namespace krylite::bench {

/// Takes one operation's figures, and how to get the baseline's time for it: empty if it has no such operation.
using ToolkitReport = std::function<void(const Measurement& ours, const std::function<double(Baseline&)>& theirs)>;

/// Times each operation of the toolkit through the public interface, allocation and checks included.
void measure_toolkit(const Problem& problem, const Matrix<double>& resident, const ToolkitReport& report);

}  // namespace krylite::bench
