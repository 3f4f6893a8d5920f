#include "bench/task.hpp"

#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::bench {
namespace {

/// Restarted GMRES needs thousands of steps on these problems, and four cycles show its speed.
constexpr int gmres_cap = 120;

std::string usual_method(const Problem& problem) { return problem.symmetric ? "cg" : "bicgstab"; }

/// What the baseline lacks is compared with what its users would run instead, always in double precision and
/// natural order.
VendorSolve nearest_vendor_solve(const Options& options, const Problem& problem) {
    std::string method = options.get("solver.method");
    if (method == "fcg") method = "cg";
    if (method == "fgmres") method = "gmres";
    if (method != "cg" && method != "bicgstab" && method != "gmres") method = usual_method(problem);
    std::string preconditioner = options.get("preconditioner.type");
    if (preconditioner == "ic0" || preconditioner == "ssor") preconditioner = "ilu0";
    if (preconditioner != "none" && preconditioner != "ilu0") preconditioner = "jacobi";
    return {.method = method,
            .preconditioner = preconditioner,
            .max_iterations = int(std::stod(options.get("solver.max_iterations"))),
            .restart = int(std::stod(options.get("solver.restart"))),
            .rtol = options.values().contains("solver.rtol") ? std::stod(options.get("solver.rtol")) : 1e-8};
}

int column_count(std::string_view text) {
    constexpr int most = 64;
    int count = 0;
    const char* stop = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
    if (stop != text.data() + text.size() || count < 1 || count > most)
        throw bad_input("columns takes a whole number from 1 to {}, not \"{}\"", most, text);
    return count;
}

void take_word(Task& task, std::string_view word) {
    const std::vector<std::string_view> setting = split(word, "=");
    if (word == "update") {
        task.update = true;
    } else if (word == "coordinates") {
        task.coordinates = true;
    } else if (word == "sweep") {
        task.sweep = true;
    } else if (setting.size() != 2) {
        throw bad_input("\"{}\" is not KEY=VALUE, coordinates, update or sweep", word);
    } else if (setting[0] == "columns") {
        task.columns = column_count(setting[1]);
    } else {
        task.options.set(setting[0], setting[1]);
    }
}

}  // namespace

Task parse_task(const std::string& text, const Problem& problem, std::optional<int> iteration_cap) {
    const std::vector<std::string_view> words = split(text, ",");
    const std::string name = text.substr(0, text.find(','));
    Task task;
    if (name != "spmv" && name != "auto") {
        task.options.set("solver.method", name == "krylov" ? usual_method(problem) : name);
        task.options.set("preconditioner.type", "jacobi");
        if (iteration_cap || name.ends_with("gmres"))
            task.options.set("solver.max_iterations", std::to_string(iteration_cap.value_or(gmres_cap)));
    }
    for (std::size_t k = 1; k < words.size(); ++k) take_word(task, words[k]);
    if (name == "spmv" ? task.update || task.columns > 1 : task.sweep)
        throw bad_input("sweep goes with spmv, and columns and update with a solve");
    // Single precision has a looser default, and both sides must stop at the same residual.
    if (task.options.get("precision") == "single" && !task.options.values().contains("solver.rtol"))
        task.options.set("solver.rtol", "1e-4");
    if (name != "spmv") task.solve = nearest_vendor_solve(task.options, problem);
    return task;
}

}  // namespace krylite::bench
