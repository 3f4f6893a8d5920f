#include "apps/input.hpp"
#include "core/error.hpp"
#include "io/matrix_writer.hpp"
#include "io/outputs.hpp"
#include "io/problem.hpp"

namespace krylite::app {

Exit convert(const ConvertArguments& arguments) {
    const Options options = configure(arguments);
    io::check_format_name(arguments.output);
    io::check_output(arguments.output, "the output", options, arguments.input);
    io::FileContents contents = io::load_contents(options);
    io::OutputFile file(arguments.output);
    const std::vector<std::string> notes = io::write_contents(file, std::move(contents));
    file.commit();
    for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", note);
    return Exit::success;
}

}  // namespace krylite::app
