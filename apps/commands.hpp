// The subcommands. main.cpp fills in their arguments, so that only one file pays for compiling CLI11.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "krylite/communicator.hpp"

namespace krylite::app {

enum class Exit { success = 0, not_solved = 1, bad_input = 2, machine_failure = 3 };

struct InputArguments {
    std::string input;
    std::vector<std::string> settings;  ///< KEY=VALUE; a later one wins
    bool json = false;
};

struct SolveArguments : InputArguments {
    int repeats = 0;
    std::optional<Communicator> communicator;  ///< under mpiexec
};
Exit solve(const SolveArguments& arguments);

struct StudyArguments : InputArguments {
    std::string folder;  ///< empty for the default
};
Exit run_study_command(const StudyArguments& arguments);

struct InspectArguments : InputArguments {
    std::string picture;  ///< empty for none
};
Exit inspect(const InspectArguments& arguments);

Exit bench(const InputArguments& arguments);

struct ConvertArguments : InputArguments {
    std::string output;
    std::string rhs_output;  ///< empty for none
};
Exit convert(const ConvertArguments& arguments);

struct OptionsArguments {
    bool markdown = false;
    bool schema = false;
};
Exit list_options(const OptionsArguments& arguments);

}  // namespace krylite::app
