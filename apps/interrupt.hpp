// Ctrl-C and SIGTERM during `krylite solve` and `krylite study`.
#pragma once

namespace krylite::app {

/// From now on a signal ends the program at once, with a message and the status of a system that was not solved.
void catch_interrupts();

/// While there is an iterate to save, the first signal only sets `was_interrupted`. A second ends the program.
void defer_interrupts(bool defer);

bool was_interrupted();

}  // namespace krylite::app
