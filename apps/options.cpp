#include <fmt/core.h>

#include "api/schema.hpp"
#include "apps/commands.hpp"
#include "apps/study/json_schema.hpp"

namespace krylite::app {
namespace {

constexpr std::string_view page_start = R"(# Options

<!-- Written by `krylite options --markdown` from the option tables in the source. -->

The same keys, with the same checks, serve YAML files, `--set KEY=VALUE` and `krylite::Options`. Every key is optional,
except that the program needs `problem.matrix`, `problem.equation` or `problem.generator`.
[program.md](program.md) describes the YAML form.

A part, such as `preconditioner.smoother`, is a preconditioner within another. It takes every key of `preconditioner` but
`update`, and so may have parts of its own, up to 6 deep: `preconditioner.fields.0.smoother.omega`.

| key | default | takes | meaning |
| --- | --- | --- | --- |
)";

std::string table_cell(std::string_view text) {
    std::string cell;
    for (const char c : text) {
        if (c == '|' || c == '*' || c == '<') cell += '\\';
        cell += c;
    }
    return cell;
}

void print_table_row(const Option& option) {
    const std::string fallback = option.default_value.empty() ? "" : fmt::format("`{}`", option.default_value);
    fmt::print("| `{}` | {} | {} | {} |\n", option.key, fallback, accepted_values(option), table_cell(option.help));
}

void print_paragraph(const Option& option) {
    const std::string fallback = option.default_value.empty() ? "" : fmt::format(" = {}", option.default_value);
    fmt::print("{}{}\n    {}\n    Takes {}.\n", option.key, fallback, option.help, accepted_values(option));
}

}  // namespace

Exit list_options(const OptionsArguments& arguments) {
    if (arguments.schema) {
        fmt::print("{}", study::json_schema());
        return Exit::success;
    }
    if (arguments.markdown) fmt::print("{}", page_start);
    const auto print = arguments.markdown ? print_table_row : print_paragraph;
    for (const Option& option : schema()) print(option);
    return Exit::success;
}

}  // namespace krylite::app
