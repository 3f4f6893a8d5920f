#include "io/run.hpp"

#include <algorithm>
#include <utility>

#include "io/launch.hpp"
#include "io/merged_report.hpp"
#include "io/outputs.hpp"
#include "io/problem.hpp"
#include "io/stopwatch.hpp"
#include "problems/box.hpp"
#include "problems/keys.hpp"

namespace krylite::io {
namespace {

bool needs_whole_solution(const Options& options) {
    return !options.get("output.solution").empty() || problems::keys::exact.is_set(options);
}

/// Waking a GPU and letting it go takes half a second, in which the CPU solves a system of this size.
bool is_worth_a_gpu(const Problem& problem) {
    const auto work = [](const auto& system) { return system.a.nonzeros() * system.b.columns; };
    return std::visit(work, problem.system) > 3'000'000;
}

template <class T>
Matrix<T> matrix_of(const Context& context, Csr<T> a, Problem& problem) {
    if (problem.distribution.ranks == nullptr) return {context, std::move(a)};
    const std::vector<std::int64_t> wide = std::move(problem.wide_column);
    const Indices column = wide.empty() ? Indices(a.column) : Indices(wide);
    return {context, SparseView<T>{Layout::csr, a.rows, problem.distribution.rows(), a.row_start, column, a.value}};
}

template <class T>
Run solve(const Context& context, System<T> system, Problem& problem, const RunSettings& settings,
          Stopwatch& stopwatch) {
    const Options& options = problem.config;
    Ranks* const ranks = problem.distribution.ranks;
    const Matrix<T> a = matrix_of(context, std::move(system.a), problem);
    std::vector<Vector<T>> vectors;
    on_each_rank(ranks, [&] {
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
    Problem problem = ranks != nullptr ? load_problem(options, *ranks) : load_problem(options);
    if (waits_for_size && is_worth_a_gpu(problem)) context = Context(device);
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

}  // namespace krylite::io
