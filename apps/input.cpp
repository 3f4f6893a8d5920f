#include "apps/input.hpp"

#include "apps/run/problem.hpp"
#include "apps/standard_streams.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::app {

std::pair<std::string_view, std::string_view> key_and_value(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) throw bad_input("--set takes KEY=VALUE, not {}", in_quotes(setting));
    return {trimmed(setting.substr(0, equals)), setting.substr(equals + 1)};
}

Options configure(const InputArguments& arguments) {
    Options options = options_for_file(arguments.input);
    for (const std::string_view setting : arguments.settings) {
        const auto [key, value] = key_and_value(setting);
        options.set(key, value);
    }
    return options;
}

AnyCsr load_and_tell_notes(const Options& options) {
    io::MatrixFile file = load_matrix(options);
    for (const std::string& note : file.notes) tell(fmt::format("note: {}\n", note));
    return std::move(file.matrix);
}

}  // namespace krylite::app
