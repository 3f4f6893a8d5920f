// Keeps what the program prints out of the files that it writes.
#pragma once

#include <string>
#include <vector>

namespace krylite::app {

/// A closed stream's descriptor would go to the next file that is opened, which would then receive what is printed.
/// This fills each with one that fails when used, as the closed one did.
void reserve_standard_streams();

/// Writes to standard error. A message that nobody can receive changes neither the outputs nor the exit status.
void tell(const std::string& message);

/// Whether one of the outputs is the file or pipe behind standard output.
bool takes_standard_output(const std::vector<std::string>& outputs);

/// Throws if so, because `--json` needs it.
void check_room_for_json(const std::vector<std::string>& outputs);

/// Once outputs that take standard output are written, sends what is printed to standard error, or nowhere if they
/// take that too.
void print_elsewhere(const std::vector<std::string>& outputs);

}  // namespace krylite::app
