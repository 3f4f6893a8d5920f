#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "krylite/csr.hpp"
#include "krylite/options.hpp"
#include "krylite/result.hpp"

namespace krylite::io {

struct Seconds {
    double read = 0;   ///< reading or building the system, and copying it to the device
    double setup = 0;  ///< from CSR arrays on the device to a solver that is ready
    double solve = 0;  ///< the iterations and the final check
};

/// All that is known about one run but the solution.
struct Report {
    Result result;
    Index rows = 0;
    Offset nonzeros = 0;
    Seconds seconds;
    std::size_t peak_bytes = 0;
    std::string hardware;
    std::vector<std::string> notes;
    Options config;  ///< every `auto` resolved
};

/// Its "config" has every key, typed and with absolute paths, and is itself a configuration file.
std::string report_json(const Report& report);

std::string history_csv(const Result& result);

}  // namespace krylite::io
