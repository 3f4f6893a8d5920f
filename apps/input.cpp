#include "apps/input.hpp"

#include "core/error.hpp"
#include "io/problem.hpp"
#include "io/text.hpp"

namespace krylite::app {

Options configure(const InputArguments& arguments) {
    Options options = io::options_for_file(arguments.input);
    for (const std::string_view setting : arguments.settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string_view::npos) throw bad_input("--set takes KEY=VALUE, not {}", io::in_quotes(setting));
        options.set(io::trimmed(setting.substr(0, equals)), setting.substr(equals + 1));
    }
    return options;
}

io::AnyCsr load_matrix(const Options& options) {
    io::MatrixFile file = io::load_matrix(options);
    for (const std::string& note : file.notes) fmt::print(stderr, "note: {}\n", note);
    return std::move(file.matrix);
}

}  // namespace krylite::app
