#include "apps/input.hpp"
#include "apps/run/outputs.hpp"
#include "apps/run/problem.hpp"
#include "apps/standard_streams.hpp"
#include "core/error.hpp"
#include "io/matrix/matrix_writer.hpp"

namespace krylite::app {

Exit convert(const ConvertArguments& arguments) {
    const Options options = configure(arguments);
    std::vector<NamedOutput> outputs{{arguments.output, "the output"}};
    if (!arguments.rhs_output.empty()) outputs.push_back({arguments.rhs_output, "--write-rhs"});
    for (const NamedOutput& output : outputs) io::check_format_name(output.path);
    check_outputs(outputs, options, arguments.input);
    FileContents contents = load_contents(options);
    std::optional<io::OutputFile> rhs_file;
    if (!arguments.rhs_output.empty()) {
        if (!contents.rhs_remarks.fault.empty()) throw bad_input("{}", contents.rhs_remarks.fault);
        if (!contents.rhs) throw bad_input("--write-rhs: no right-hand side comes with the matrix");
        io::write_vectors(rhs_file.emplace(arguments.rhs_output), *contents.rhs);
        contents.rhs.reset();
    }
    io::OutputFile file(arguments.output);
    const std::vector<std::string> notes = io::write_contents(file, std::move(contents));
    file.commit();
    if (rhs_file) rhs_file->commit();
    for (const std::string& note : notes) tell(fmt::format("note: {}\n", note));
    return Exit::success;
}

}  // namespace krylite::app
