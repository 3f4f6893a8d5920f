#include "apps/run/outputs.hpp"

#include <sys/stat.h>

#include <list>
#include <map>

#include "api/option_table.hpp"
#include "api/schema.hpp"
#include "core/error.hpp"
#include "io/endings.hpp"
#include "io/keys.hpp"
#include "io/matrix/matrix_writer.hpp"
#include "io/mesh/vtk.hpp"
#include "io/output_file.hpp"
#include "io/packer.hpp"
#include "problems/equation.hpp"

namespace krylite::app {
namespace {

namespace fs = std::filesystem;

fs::path identity_of(const fs::path& path) {
    std::error_code unreadable;  // whoever opens the file reports that
    return fs::weakly_canonical(fs::absolute(path), unreadable);
}

using Uses = std::multimap<fs::path, std::string_view>;

Uses inputs_of(const Options& options, const fs::path& config_file) {
    Uses uses;
    if (!config_file.empty()) uses.emplace(identity_of(config_file), "the file being run");
    for (const Option& input : problem_option_table()) {
        if (names_a_file(input, input.text(options))) uses.emplace(identity_of(input.text(options)), input.key);
    }
    return uses;
}

void claim(Uses& uses, const fs::path& path, std::string_view name) {
    io::check_writable(path);
    if (fs::is_character_file(path)) return;
    struct stat status{};
    const bool is_pipe = fs::is_other(path) && stat(path.c_str(), &status) == 0;
    // A pipe may have no path to be known by.
    const fs::path identity =
        is_pipe ? fs::path(fmt::format("{}:{}", status.st_dev, status.st_ino)) : identity_of(path);
    for (const auto& [file, use] : uses) {
        const bool continues_a_solve = name == io::keys::solution.key && use == "problem.initial_guess";
        if (file != identity || continues_a_solve) continue;
        throw bad_input("{}: {} would {} {}", path.string(), name, is_pipe ? "mix with" : "replace", use);
    }
    uses.emplace(identity, name);
}

}  // namespace

void check_outputs(const Options& options, const fs::path& config_file) {
    Uses uses = inputs_of(options, config_file);
    for (const Option& output : output_option_table()) {
        if (output.is_set(options)) claim(uses, output.text(options), output.key);
    }
    io::check_ending(io::keys::solution.text(options), ".mtx .mm .npy .npz .petsc .bin .vtu .vti",
                     io::keys::solution.key);
    io::check_ending(io::keys::history.text(options), ".csv", io::keys::history.key);
    io::check_ending(io::keys::report.text(options), ".json .yaml .yml", io::keys::report.key);  // JSON is YAML too
}

void check_outputs(const std::vector<NamedOutput>& outputs, const Options& options, const fs::path& config_file) {
    Uses uses = inputs_of(options, config_file);
    for (const NamedOutput& output : outputs) claim(uses, output.path, output.name);
}

void check_solution_format(const Problem& problem) {
    const std::string path = io::keys::solution.text(problem.config);
    if (io::vtk_format_of(path) == io::VtkFormat::none) return;
    const auto* system = std::get_if<System<double>>(&problem.system);
    if (!problem.discretisation || system == nullptr || system->b.columns != 1)
        throw bad_input("{}: a VTK file needs problem.equation, with one real right-hand side", path);
    if (io::vtk_format_of(path) == io::VtkFormat::image && problems::uses_elements(problem.config))
        throw bad_input("{}: a .vti file cannot hold elements; end the name in .vtu", path);
}

void write_outputs(const Report& report, const AnyDense& solution, const problems::Discretisation* discretisation) {
    const Options& options = report.config;
    std::list<io::OutputFile> files;
    const auto open = [&](const Option& option) -> io::OutputFile& { return files.emplace_back(option.text(options)); };
    if (discretisation != nullptr && io::vtk_format_of(io::keys::solution.text(options)) != io::VtkFormat::none) {
        io::write_vtk(open(io::keys::solution), discretisation->fields(std::get<Dense<double>>(solution).value));
    } else if (io::keys::solution.is_set(options)) {
        io::write_vectors(open(io::keys::solution), solution);
    }
    if (io::keys::history.is_set(options)) io::write_packed(open(io::keys::history), history_csv(report.results));
    if (io::keys::report.is_set(options)) io::write_packed(open(io::keys::report), report_json(report));
    for (io::OutputFile& file : files) file.commit();
}

}  // namespace krylite::app
