#pragma once

#include "bench/measurement.hpp"
#include "bench/task.hpp"
#include "krylite/matrix.hpp"

namespace krylite::bench {

/// Times Krylite through its public interface. `resident` is the problem's matrix, already on the device.
Measurement measure_krylite(const Problem& problem, const Matrix<double>& resident, const Task& task);

/// Bytes a second from ordinary host memory into the context's.
double upload_bandwidth(const Context& context);

}  // namespace krylite::bench
