#include "apps/input.hpp"
#include "apps/progress_line.hpp"
#include "core/error.hpp"
#include "io/outputs.hpp"
#include "io/run.hpp"

namespace krylite::app {
namespace {

io::Report run_with_progress(const Options& options, const SolveArguments& arguments) {
    io::RunSettings settings{.repeats = arguments.repeats, .config_file = arguments.input};
    ProgressLine progress;
    if (ProgressLine::has_terminal()) {
        settings.monitor = [&](int iteration, double residual) {
            progress.show(fmt::format("iteration {}, relative residual {:.2e}", iteration, residual));
            return true;
        };
    }
    return io::run(options, settings).report;
}

std::string time_text(double seconds) {
    return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

void print_summary(const io::Report& report) {
    const Options& config = report.config;
    const Result& result = report.result;
    fmt::print("system    {} rows, {} non-zeros\n", report.rows, report.nonzeros);
    fmt::print("device    {} ({}), peak memory {}\n", config.get("device"), report.hardware,
               byte_text(static_cast<double>(report.peak_bytes)));
    fmt::print("solver    {}, preconditioner {}, format {}, kernel {}\n", config.get("solver.method"),
               config.get("preconditioner.type"), config.get("storage.format"), config.get("storage.kernel"));
    for (const std::string& note : report.notes) fmt::print("note      {}\n", note);
    fmt::print("time      read {}, setup {}, solve {}\n", time_text(report.seconds.read),
               time_text(report.seconds.setup), time_text(report.seconds.solve));
    for (const Option& output : io::output_option_table()) {
        if (output.is_set(config)) fmt::print("wrote     {}\n", output.text(config));
    }
    fmt::print("result    {} after {} iteration{}, relative residual {:.2e}\n", name_of(result.status),
               result.iterations, result.iterations == 1 ? "" : "s", result.relative_residual);
}

}  // namespace

Exit solve(const SolveArguments& arguments) {
    const io::Report report = run_with_progress(configure(arguments), arguments);
    if (arguments.json) {
        fmt::print("{}", io::report_json(report));
    } else {
        print_summary(report);
    }
    if (report.result) return Exit::success;
    fmt::print(stderr, "not solved: {}\n", report.result.message);
    return Exit::not_solved;
}

}  // namespace krylite::app
