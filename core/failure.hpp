#pragma once

#include <string>

#include "krylite/result.hpp"

namespace krylite {

/// Why a system was not solved. Set-up throws one when the matrix defeats it, and the driver makes that a `Result`.
struct Failure {
    Status status;
    std::string cause;     ///< without its full stop
    std::string advice{};  ///< whole sentences. It stands apart, being of no use where the solver helps itself

    [[nodiscard]] std::string message() const { return cause + (advice.empty() ? "." : ". ") + advice; }
};

}  // namespace krylite
