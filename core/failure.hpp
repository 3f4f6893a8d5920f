#pragma once

#include <string>

#include "krylite/result.hpp"

namespace krylite {

/// Why a system was not solved. Set-up throws one when the matrix defeats it, and the driver makes that a `Result`.
struct Failure {
    Status status;
    std::string message;
};

}  // namespace krylite
