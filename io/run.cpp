#include "io/run.hpp"

#include <algorithm>
#include <utility>

#include "io/outputs.hpp"
#include "io/problem.hpp"
#include "io/stopwatch.hpp"
#include "problems/keys.hpp"

namespace krylite::io {
namespace {

template <class T>
Run solve(const Context& context, System<T> system, const Options& options, const RunSettings& settings,
          Stopwatch& stopwatch) {
    const Matrix<T> a(context, std::move(system.a));
    const Vector<T> b(context, system.b.value);
    system.b = {};
    Vector<T> x(context, system.x.value);

    Hints<T> hints = system.hints();
    hints.registry = &std::get<Registry<T>>(settings.registries);

    Report report;
    report.seconds.read = stopwatch.lap();
    std::vector<double> setup_seconds;
    std::vector<double> solve_seconds;
    for (int pass = 0; pass <= settings.repeats; ++pass) {
        if (settings.on_iterating) settings.on_iterating(false);
        if (pass > 0) x.assign(system.x.value);
        stopwatch.lap();
        Solver<T> solver(a, options, hints);
        setup_seconds.push_back(stopwatch.lap());
        if (settings.monitor) solver.set_monitor(settings.monitor);
        if (settings.on_iterating) settings.on_iterating(true);
        report.results = solver.solve(b, x, system.x.columns);
        solve_seconds.push_back(stopwatch.lap());
        report.config = solver.config();
        report.notes = solver.notes();
        report.spectrum = solver.spectrum();
        if (std::ranges::count(report.results, Status::cancelled, &Result::status) > 0) break;
    }
    report.rows = a.rows();
    report.nonzeros = a.nonzeros();
    report.seconds.setup = warm_median(setup_seconds);
    report.seconds.solve = warm_median(solve_seconds);
    report.peak_bytes = context.peak_bytes();
    report.hardware = context.hardware();
    context.copy(system.x.value.data(), x.data(), x.size() * sizeof(T));
    return {std::move(report), std::move(system.x)};
}

}  // namespace

Run run(const Options& options, const RunSettings& settings) {
    check_outputs(options, settings.config_file);
    const Context context(options.get("device"));
    Stopwatch stopwatch(context);
    Problem problem = load_problem(options);
    check_solution_format(problem);
    Run done =
        std::visit([&](auto& system) { return solve(context, std::move(system), problem.config, settings, stopwatch); },
                   problem.system);
    done.report.notes.insert(done.report.notes.begin(), problem.notes.begin(), problem.notes.end());
    if (problem.discretisation) done.report.mesh_width = problem.discretisation->mesh_width();
    if (problems::keys::exact.is_set(options))
        done.report.errors = problem.discretisation->errors(std::get<Dense<double>>(done.solution).value);
    write_outputs(done.report, done.solution, problem.discretisation.get());
    return done;
}

}  // namespace krylite::io
