#include "api/option_table.hpp"
#include "apps/input.hpp"
#include "apps/interrupt.hpp"
#include "apps/progress_line.hpp"
#include "apps/run/launch.hpp"
#include "apps/run/outputs.hpp"
#include "apps/run/run.hpp"
#include "apps/standard_streams.hpp"
#include "core/error.hpp"

namespace krylite::app {
namespace {

Report run_with_progress(const Options& options, const SolveArguments& arguments, bool speaks) {
    RunSettings settings{
        .repeats = arguments.repeats, .config_file = arguments.input, .communicator = arguments.communicator};
    settings.spares_gpu = arguments.repeats == 0;  // repeats time a warm device
    ProgressLine progress;
    settings.on_iterating = defer_interrupts;
    settings.monitor = [&, shows = speaks && ProgressLine::has_terminal()](int iteration, double residual) {
        if (shows) progress.show(fmt::format("iteration {}, relative residual {:.2e}", iteration, residual));
        return !was_interrupted();
    };
    return run(options, settings).report;
}

std::string time_text(double seconds) {
    return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

std::string result_text(const Result& result) {
    const std::string error =
        std::isfinite(result.estimated_error) ? fmt::format(", estimated error {:.0e}", result.estimated_error) : "";
    return fmt::format("{} after {} iteration{}, relative residual {:.2e}{}", name_of(result.status), result.iterations,
                       result.iterations == 1 ? "" : "s", result.relative_residual, error);
}

std::vector<std::string> outputs_of(const Options& options) {
    std::vector<std::string> paths;
    for (const Option& output : output_option_table()) {
        if (output.is_set(options)) paths.push_back(output.text(options));
    }
    return paths;
}

void print_summary(const Report& report) {
    const Options& config = report.config;
    fmt::print("system    {} rows, {} non-zeros{}\n", report.rows, report.nonzeros,
               report.results.size() > 1 ? fmt::format(", {} right-hand sides", report.results.size()) : "");
    fmt::print("b         {}\n", rhs_origin(config));
    fmt::print("device    {} ({}), {}peak memory {}\n", config.get("device"), report.hardware,
               report.ranks > 1 ? fmt::format("{} ranks, largest ", report.ranks) : "",
               byte_text(static_cast<double>(report.peak_bytes)));
    fmt::print("solver    {}, preconditioner {}, format {}, kernel {}\n", config.get("solver.method"),
               config.get("preconditioner.type"), config.get("storage.format"), config.get("storage.kernel"));
    for (const std::string& line : report.tree) fmt::print("tree      {}\n", line);
    for (const std::string& note : report.notes) fmt::print("note      {}\n", note);
    if (const double share = report.overall().inconsistency; share > 0)
        fmt::print("balance   a share of {:.1e} of b lies outside the range of A\n", share);
    if (const auto& spectrum = report.spectrum) {
        fmt::print(
            "spectrum  eigenvalues from about {:.3g} to {:.3g}, condition number {:.3g}, after preconditioning\n",
            spectrum->smallest_eigenvalue, spectrum->largest_eigenvalue, spectrum->condition_number);
    }
    if (const auto& errors = report.errors) {
        fmt::print("error     L2 {:.3e}, maximum {:.3e}, at mesh width {:.4g}\n", errors->l2, errors->max,
                   report.mesh_width.value_or(0));
    }
    fmt::print("time      read {}, setup {}, solve {}\n", time_text(report.seconds.read),
               time_text(report.seconds.setup), time_text(report.seconds.solve));
    for (const std::string& path : outputs_of(config)) fmt::print("wrote     {}\n", path);
    for (std::size_t column = 0; report.results.size() > 1 && column < report.results.size(); ++column) {
        fmt::print("rhs {:<5} {}\n", column + 1, result_text(report.results[column]));
    }
    fmt::print("result    {}\n", result_text(report.overall()));
}

}  // namespace

Exit solve(const SolveArguments& arguments) {
    catch_interrupts();
    Ranks* const ranks = arguments.communicator ? arguments.communicator->ranks().get() : nullptr;
    Options options;
    agree(ranks, [&] { options = configure(arguments); });
    const std::vector<std::string> outputs = outputs_of(options);
    const bool is_output_taken = takes_standard_output(outputs);
    const bool prints_json = arguments.json && !takes_standard_output({options.get("output.report")});
    on_first_rank(ranks, [&] {
        if (prints_json) check_room_for_json(outputs);
    });
    const Report report = run_with_progress(options, arguments, is_first_rank(ranks));
    if (!is_first_rank(ranks)) return report.overall() ? Exit::success : Exit::not_solved;
    if (is_output_taken) print_elsewhere(outputs);
    if (prints_json) fmt::print("{}", report_json(report));
    if (!arguments.json) print_summary(report);
    const Result result = report.overall();
    if (result) return Exit::success;
    tell(fmt::format("not solved: {}\n", result.message));
    return Exit::not_solved;
}

}  // namespace krylite::app
