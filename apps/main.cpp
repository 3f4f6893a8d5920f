#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <new>

#include "apps/commands.hpp"
#include "apps/run/launch.hpp"
#include "apps/standard_streams.hpp"
#include "core/error.hpp"

namespace krylite::app {
namespace {

void add_input(CLI::App& command, InputArguments& arguments) {
    command.add_option("input", arguments.input, "A configuration (.yaml, .yml or .json) or a matrix file")
        ->type_name("FILE")
        ->required();
    command.add_option("--set", arguments.settings, "Set a key; `krylite options` lists them")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
}

void add_input_and_report(CLI::App& command, InputArguments& arguments) {
    add_input(command, arguments);
    command.add_flag("--json", arguments.json, "Print the report as JSON");
}

void add_solve(CLI::App& program, SolveArguments& arguments, Exit& outcome) {
    CLI::App* command = program.add_subcommand("solve", "Solve A x = b");
    add_input_and_report(*command, arguments);
    const auto add_shorthand = [&](const std::string& flag, const std::string& key, const std::string& help) {
        const auto set = [&arguments, key](const std::string& value) {
            arguments.settings.push_back(key + '=' + value);
        };
        command->add_option_function<std::string>(flag, set, help + " (" + key + ")")->type_name("FILE");
    };
    add_shorthand("--rhs", "problem.rhs", "The right-hand side");
    add_shorthand("-o,--output", "output.solution", "Where to write the solution");
    command->add_option("--repeat", arguments.repeats, "Set up and solve N more times, and report the median times")
        ->type_name("N")
        ->check(CLI::Range(0, 1'000'000));
    command->callback([&] { outcome = solve(arguments); });
}

void add_study(CLI::App& program, StudyArguments& arguments, Exit& outcome) {
    CLI::App* command = program.add_subcommand("study", "Run a sweep, and write its tables, figures and report");
    add_input(*command, arguments);
    command->get_option("input")->description("A configuration with a sweep");
    command->add_option("-o,--output", arguments.folder, "Where to write; by default NAME-results for NAME.yaml")
        ->type_name("FOLDER");
    command->callback([&] { outcome = run_study_command(arguments); });
}

void add_inspect(CLI::App& program, InspectArguments& arguments, Exit& outcome) {
    CLI::App* command =
        program.add_subcommand("inspect", "Describe a mesh, or a matrix and what each format makes of it");
    add_input_and_report(*command, arguments);
    command->add_option("--picture", arguments.picture, "Where to draw the sparsity pattern")->type_name("FILE.svg");
    command->callback([&] { outcome = inspect(arguments); });
}

void add_bench(CLI::App& program, InputArguments& arguments, Exit& outcome) {
    CLI::App* command = program.add_subcommand("bench", "Time the product A x in every format and kernel");
    add_input_and_report(*command, arguments);
    command->callback([&] { outcome = bench(arguments); });
}

void add_convert(CLI::App& program, ConvertArguments& arguments, Exit& outcome) {
    CLI::App* command = program.add_subcommand("convert", "Write a matrix or a vector in another format");
    add_input(*command, arguments);
    command->add_option("output", arguments.output, "Its ending tells the format: .mtx, .npz, .npy or .petsc")
        ->type_name("FILE")
        ->required();
    command
        ->add_option("--write-rhs", arguments.rhs_output,
                     "Where to write the right-hand side that comes with the matrix")
        ->type_name("FILE");
    command->callback([&] { outcome = convert(arguments); });
}

void add_options(CLI::App& program, OptionsArguments& arguments, Exit& outcome) {
    CLI::App* command = program.add_subcommand("options", "List the configuration keys");
    CLI::Option* markdown = command->add_flag("--markdown", arguments.markdown, "Print the reference page");
    command->add_flag("--schema", arguments.schema, "Print a JSON Schema for editors")->excludes(markdown);
    command->callback([&] { outcome = list_options(arguments); });
}

using World = std::optional<Communicator>;

bool speaks(const World& world) { return !world || world->rank() == 0; }

Exit parse_and_run(int argc, char** argv, const World& world) {
    CLI::App program("Krylite solves large sparse linear systems on GPUs and CPUs.", "krylite");
    program.set_version_flag("--version", "krylite " KRYLITE_VERSION);
    program.require_subcommand(0, 1);
    Exit outcome = Exit::success;
    SolveArguments solve_arguments;
    solve_arguments.communicator = world;
    add_solve(program, solve_arguments, outcome);
    StudyArguments study_arguments;
    add_study(program, study_arguments, outcome);
    InspectArguments inspect_arguments;
    add_inspect(program, inspect_arguments, outcome);
    InputArguments bench_arguments;
    add_bench(program, bench_arguments, outcome);
    ConvertArguments convert_arguments;
    add_convert(program, convert_arguments, outcome);
    OptionsArguments options_arguments;
    add_options(program, options_arguments, outcome);
    for (CLI::App* command : program.get_subcommands({})) {
        if (!world || command->get_name() == "solve") continue;
        command->callback([command] {
            throw bad_input("only solve runs on several ranks; run krylite {} without mpiexec", command->get_name());
        });
    }
    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& request) {
        if (speaks(world)) program.exit(request);
        return Exit::success;
    } catch (const CLI::ParseError& error) {
        throw bad_input("{}; see krylite --help", error.what());
    }
    if (!program.get_subcommands().empty()) return outcome;
    if (speaks(world)) tell(program.help());
    return Exit::bad_input;
}

Exit run_program(int argc, char** argv, World& world) {
    const auto fail = [&](Exit outcome, const char* message) {
        // Unlike fmt::print, it cannot throw.
        if (speaks(world)) static_cast<void>(std::fprintf(stderr, "error: %s\n", message));
        return outcome;
    };
    try {
        reserve_standard_streams();
        world = launched_ranks();
        const Exit outcome = parse_and_run(argc, argv, world);
        return std::fflush(stdout) == 0 ? outcome : fail(Exit::machine_failure, "cannot write to standard output");
    } catch (const Error& error) {
        return fail(error.fault() == Fault::bad_input ? Exit::bad_input : Exit::machine_failure, error.what());
    } catch (const std::bad_alloc&) {
        return fail(Exit::machine_failure, "out of memory");
    } catch (const std::exception& error) {
        return fail(Exit::machine_failure, error.what());
    }
}

}  // namespace
}  // namespace krylite::app

int main(int argc, char** argv) {
    using namespace krylite;
    app::World world;
    const auto status = static_cast<int>(app::run_program(argc, argv, world));
    return static_cast<int>(allreduce(world ? world->ranks().get() : nullptr, status, Ranks::Merge::largest));
}
