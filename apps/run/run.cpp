#include "apps/run/run.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "api/device_choice.hpp"
#include "apps/run/launch.hpp"
#include "apps/run/merged_report.hpp"
#include "apps/run/outputs.hpp"
#include "apps/run/problem.hpp"
#include "apps/run/stopwatch.hpp"
#include "core/text.hpp"
#include "problems/box.hpp"
#include "problems/keys.hpp"

namespace krylite::app {
namespace {

bool needs_whole_solution(const Options& options) {
    return !options.get("output.solution").empty() || problems::keys::exact.is_set(options);
}

/// Loads the problem, and moves `context` to the best device if that pays. For a problem that is clearly so large, a
/// GPU wakes meanwhile.
Problem load_and_choose_device(const Options& options, Context& context) {
    const bool is_large = is_worth_a_gpu(least_nonzeros(options), Caller::whole_process);
    std::future<Context> best =
        std::async(is_large ? std::launch::async : std::launch::deferred, [] { return Context("auto"); });
    Problem problem = load_problem(options);
    const auto work = [](const auto& system) { return double(system.a.nonzeros()) * system.b.columns; };
    if (is_worth_a_gpu(std::visit(work, problem.system), Caller::whole_process)) context = best.get();
    return problem;
}

template <class T>
Matrix<T> matrix_of(const Context& context, Csr<T> a, Problem& problem) {
    if (problem.distribution.ranks == nullptr) return {context, std::move(a)};
    const std::vector<std::int64_t> wide = std::move(problem.wide_column);
    const Indices column = wide.empty() ? Indices(a.column) : Indices(wide);
    return {context, SparseView<T>{.rows = a.rows,
                                   .columns = problem.distribution.rows(),
                                   .row = a.row_start,
                                   .column = column,
                                   .value = a.value}};
}

template <class T>
Run solve(const Context& context, System<T> system, Problem& problem, const RunSettings& settings,
          Stopwatch& stopwatch) {
    const Options& options = problem.config;
    Ranks* const ranks = problem.distribution.ranks;
    const Matrix<T> a = matrix_of(context, std::move(system.a), problem);
    std::vector<Vector<T>> vectors;
    agree(ranks, [&] {
        vectors.emplace_back(context, std::exchange(system.b, {}).value);
        vectors.emplace_back(context, system.x.value);
    });
    const Vector<T>& b = vectors[0];
    Vector<T>& x = vectors[1];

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
        const std::string tree = solver.tree();
        const std::vector<std::string_view> lines = split(tree, "\n");
        report.tree = {lines.begin(), lines.end()};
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
    if (ranks != nullptr) {
        ranks->agree([&] {
            merge_reports(*ranks, report, options);
            if (needs_whole_solution(options)) system.x = problem.distribution.collect(system.x);
        });
    }
    return {std::move(report), std::move(system.x)};
}

}  // namespace

Run run(const Options& options, const RunSettings& settings) {
    const std::optional<Communicator>& communicator = settings.communicator;
    Ranks* const ranks = communicator ? communicator->ranks().get() : nullptr;
    on_first_rank(ranks, [&] { check_outputs(options, settings.config_file); });
    const std::string device = options.get("device");
    const bool waits_for_size = settings.spares_gpu && device == "auto" && !communicator;
    Context context = communicator ? Context(*communicator, device) : Context(waits_for_size ? "cpu" : device);
    Stopwatch stopwatch(context);
    Problem problem = ranks != nullptr ? load_problem(options, *ranks)
                      : waits_for_size ? load_and_choose_device(options, context)
                                       : load_problem(options);
    on_first_rank(ranks, [&] {
        check_solution_format(problem);
        if (ranks != nullptr && needs_whole_solution(options))
            problems::check_index_limit(double(problem.distribution.rows()), "unknowns");
    });
    Run done = std::visit([&](auto& system) { return solve(context, std::move(system), problem, settings, stopwatch); },
                          problem.system);
    on_first_rank(ranks, [&] {
        done.report.notes.insert(done.report.notes.begin(), problem.notes.begin(), problem.notes.end());
        if (problem.discretisation) done.report.mesh_width = problem.discretisation->mesh_width();
        if (problems::keys::exact.is_set(options))
            done.report.errors = problem.discretisation->errors(std::get<Dense<double>>(done.solution).value);
        write_outputs(done.report, done.solution, problem.discretisation.get());
    });
    return done;
}

}  // namespace krylite::app
