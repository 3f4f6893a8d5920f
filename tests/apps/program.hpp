// Runs the program as a user would.
#pragma once

#include <fmt/core.h>
#include <sys/wait.h>

#include "tests/support/scratch.hpp"

namespace krylite::test {

/// The environment overrides the paths that were compiled in, so that the tests can run on another machine.
inline std::filesystem::path path_from(const char* variable, const char* compiled) {
    const char* value = std::getenv(variable);
    return std::filesystem::absolute(value != nullptr ? value : compiled);
}
inline std::filesystem::path source(const char* name) {
    return path_from("KRYLITE_SOURCE_DIR", KRYLITE_SOURCE_DIR) / name;
}

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

inline Outcome run_program(const Scratch& folder, const std::string& arguments, const std::string& launcher = "") {
    const Scratch streams;
    const std::string command = fmt::format("cd '{}' && {} '{}' {} >'{}' 2>'{}'", folder.path(), launcher,
                                            path_from("KRYLITE_PROGRAM", KRYLITE_PROGRAM).string(), arguments,
                                            streams.path("out"), streams.path("err"));
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(streams.path("out")),
            contents_of(streams.path("err"))};
}

}  // namespace krylite::test
