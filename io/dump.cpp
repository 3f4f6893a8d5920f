#include "io/dump.hpp"

#include "core/error.hpp"
#include "io/matrix/matrix_writer.hpp"

namespace krylite::io {

namespace {

namespace fs = std::filesystem;

/// Making a folder is atomic, so solvers that fail together get one each.
fs::path new_folder_in(const fs::path& parent) {
    fs::create_directories(parent);
    for (int number = 1;; ++number) {
        fs::path folder = parent / fmt::format("system-{}", number);
        if (fs::create_directory(folder)) return folder;
    }
}

}  // namespace

fs::path dump_system(const Options& options, AnyCsr matrix, const std::map<std::string, AnyDense>& vectors) {
    const fs::path folder = new_folder_in(dump_option.text(options));
    OutputFile matrix_file(folder / "matrix.mtx");
    write_contents(matrix_file, {std::move(matrix)});
    matrix_file.commit();
    // The matrix is the one that was solved, even if it is a triangle.
    std::string config = "problem.matrix: matrix.mtx\nproblem.mirror: false\n";
    for (const auto& [key, values] : vectors) {
        const std::string name = key.substr(key.find('.') + 1) + ".mtx";
        OutputFile file(folder / name);
        write_vectors(file, values);
        file.commit();
        config += fmt::format("{}: {}\n", key, name);
    }
    for (const auto& [key, value] : options.values()) {
        if (key.starts_with("problem.") || key.starts_with("output.") || key == dump_option.key) continue;
        // The program cannot call the caller's own preconditioner.
        config += fmt::format("{}{}: {}\n", value.starts_with("user") ? "# " : "", key, value);
    }
    // It comes last, so a folder that has it is whole.
    OutputFile config_file(folder / "solve.yaml");
    config_file.write(config);
    config_file.commit();
    return folder / "solve.yaml";
}

}  // namespace krylite::io
