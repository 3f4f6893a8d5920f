#pragma once

#include <stdexcept>
#include <string>

#define KRYLITE_API __attribute__((visibility("default")))

namespace krylite {

/// Whose fault an `Error` is. A system that merely does not converge is a `Result`, never an `Error`.
enum class Fault {
    bad_input,  ///< a file, an option or an array is wrong
    machine,    ///< no such device, out of memory, disk full
};

class KRYLITE_API Error : public std::runtime_error {
public:
    Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
    [[nodiscard]] Fault fault() const { return fault_; }

private:
    Fault fault_;
};

}  // namespace krylite
