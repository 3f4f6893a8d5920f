#include "apps/study/measure.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <limits>

#include "apps/inspect/product_bench.hpp"
#include "apps/inspect/product_check.hpp"
#include "apps/run/problem.hpp"
#include "apps/run/run.hpp"
#include "apps/run/stopwatch.hpp"
#include "solvers/krylov/method_types.hpp"

namespace krylite::study {
namespace {

using Clock = std::chrono::steady_clock;

template <class T>
void time_product(const Context& context, Csr<T> matrix, const Options& options, int repeats, StudyRow& row) {
    Offset longest_row = 0;
    for (Index i = 0; i < matrix.rows; ++i)
        longest_row = std::max(longest_row, matrix.row_start[i + 1] - matrix.row_start[i]);
    const app::ProductCheck<T> check(matrix.view());
    const Matrix<T> a(context, std::move(matrix));
    const Vector<T> x(context, check.x());
    Vector<T> y(context, std::vector<T>(a.rows(), std::numeric_limits<double>::quiet_NaN()));

    app::Stopwatch stopwatch(context);
    std::optional<Product<T>> product;
    std::vector<double> setup_seconds;
    for (int pass = 0; pass <= repeats; ++pass) {
        product.reset();
        stopwatch.lap();
        product.emplace(a, options);
        setup_seconds.push_back(stopwatch.lap());
    }
    const double seconds = app::median(app::sample_seconds(context, [&] { product->apply(x, y); }));

    const StorageReport& storage = product->report();
    row.status = check.accepts(y.to_host()) ? "ok" : "wrong";
    if (!row) row.message = "the product differs from the host's";
    row.measures = {{"rows", a.rows()},
                    {"nonzeros", a.nonzeros()},
                    {"imbalance", double(longest_row) * a.rows() / double(a.nonzeros())},
                    {"setup_seconds", app::warm_median(setup_seconds)},
                    {"product_seconds", seconds},
                    {"matrix_bytes", storage.bytes},
                    {"padding", storage.padding},
                    {"peak_bytes", context.peak_bytes()}};
    row.config = Option::settle(options, storage.choices).set("device", context.name()).values();
    row.hardware = context.hardware();
    row.notes.insert(row.notes.end(), storage.notes.begin(), storage.notes.end());
}

void take_report(const app::Report& report, StudyRow& row) {
    const Result result = report.overall();
    row.status = name_of(result.status);
    row.message = result.message;
    row.measures = {{"rows", report.rows},
                    {"nonzeros", report.nonzeros},
                    {"iterations", result.iterations},
                    {"relative_residual", result.relative_residual},
                    {"setup_seconds", report.seconds.setup},
                    {"solve_seconds", report.seconds.solve},
                    {"total_seconds", report.seconds.setup + report.seconds.solve},
                    {"peak_bytes", report.peak_bytes}};
    if (std::isfinite(result.estimated_error)) row.measures["estimated_error"] = result.estimated_error;
    if (report.spectrum) row.measures["condition_number"] = report.spectrum->condition_number;
    if (report.mesh_width) row.measures["mesh_width"] = *report.mesh_width;
    if (report.errors) row.measures.insert({{"l2_error", report.errors->l2}, {"max_error", report.errors->max}});
    row.config = report.config.values();
    row.hardware = report.hardware;
    row.notes = report.notes;
}

/// What the method's recurrence needs for so many steps.
double products_after(int steps, const Options& config) {
    const std::optional<MethodType> method = method_option.choice<MethodType>(solver_scope(config));
    if (method == MethodType::bicgstab) return 2.0 * steps;
    const int restarts = method == MethodType::gmres || method == MethodType::fgmres
                             ? std::max(steps - 1, 0) / std::stoi(config.get("solver.restart"))
                             : 0;
    return steps + restarts;
}

void solve(const Options& options, app::RunSettings& settings, const std::function<bool()>& may_go_on, StudyRow& row) {
    Clock::time_point start;
    std::vector<double> reached;  // the seconds from the start of the last solve to each iteration
    settings.on_iterating = [&](bool /*iterates*/) {
        reached.assign(1, 0);
        start = Clock::now();
    };
    settings.monitor = [&](int iteration, double /*residual*/) {
        if (std::size_t(iteration) >= reached.size())
            reached.resize(iteration + 1, std::chrono::duration<double>(Clock::now() - start).count());
        return may_go_on();
    };
    const app::Report report = app::run(options, settings).report;
    take_report(report, row);
    if (report.results.empty()) return;

    const std::vector<double>& history = report.results.front().history;
    row.curves["residual"] = history;
    // Stretched so that the curve ends at the median times of the table.
    const double stretch = reached.back() > 0 ? report.seconds.solve / reached.back() : 0;
    for (std::size_t i = 0; i < history.size(); ++i) {
        row.curves["products"].push_back(products_after(int(i), report.config));
        row.curves["seconds"].push_back(report.seconds.setup + stretch * reached[std::min(i, reached.size() - 1)]);
    }
}

/// ||x - y|| / ||y||, with no square that could overflow.
template <class T>
double relative_distance(std::span<const T> x, std::span<const T> y) {
    const auto one = Eigen::VectorX<T>::Map(x.data(), std::ssize(x)),
               other = Eigen::VectorX<T>::Map(y.data(), std::ssize(y));
    return (one - other).stableNorm() / other.stableNorm();
}

/// Solves again with each iterate in view, which is too slow for a solve that is timed.
template <class T>
void trace(const Context& context, app::System<T>& system, const Options& options, const Procedure& procedure,
           const app::RunSettings& settings, StudyRow& row) {
    const Matrix<T> a(context, std::move(system.a));
    const std::span<const T> b(system.b.value.data(), a.rows());
    const std::span<const T> guess(system.x.value.data(), a.rows());
    Hints<T> hints = system.hints();
    hints.registry = &std::get<Registry<T>>(settings.registries);

    std::vector<T> exact(guess.begin(), guess.end());
    bool traces_error = procedure.traces_error;
    if (traces_error) {
        Solver<T> reference(a, {{"solver.rtol", "1e-15"}}, hints);
        reference.set_monitor(settings.monitor);
        traces_error = reference.solve(b, exact).relative_residual < 1e-10;
        if (!traces_error) row.notes.emplace_back("there is no error curve: no reference solution reached 1e-10");
    }

    Product<T> product(a, {{"storage.format", "csr"}});
    std::vector<T> on_host(a.rows());
    const auto record = [&](int column, int /*iteration*/, std::span<const T> x) {
        if (column != 0) return;
        if (procedure.traces_residual) {
            product.apply(x.first(b.size()), on_host);
            row.curves["true_residual"].push_back(relative_distance<T>(on_host, b));
        }
        if (traces_error) {
            context.copy(on_host.data(), x.data(), b.size_bytes());
            row.curves["error"].push_back(relative_distance<T>(on_host, exact));
        }
    };
    record(0, 0, guess);
    Solver<T> solver(a, options, hints);
    solver.set_monitor(settings.monitor);
    solver.set_observer(record);
    static_cast<void>(solver.solve(system.b.value, system.x.value, system.x.columns));
}

}  // namespace

StudyRow measure(const Case& run, const Procedure& procedure, const StudySettings& settings,
                 const std::function<bool()>& may_go_on) {
    StudyRow row = run.row;
    if (procedure.times_products) {
        const Context context(run.options.get("device"));
        io::MatrixFile file = app::load_matrix(run.options);
        row.notes = file.notes;
        std::visit([&](auto& a) { time_product(context, std::move(a), run.options, procedure.repeats, row); },
                   file.matrix);
    } else {
        app::RunSettings how{.repeats = procedure.repeats,
                             .registries = {settings.registry, settings.complex_registry}};
        solve(run.options, how, may_go_on, row);
        if ((procedure.traces_residual || procedure.traces_error) && may_go_on()) {
            const Context context(run.options.get("device"));
            app::Problem problem = app::load_problem(run.options);
            how.monitor = [&](int /*iteration*/, double /*residual*/) { return may_go_on(); };
            std::visit([&](auto& system) { trace(context, system, problem.config, procedure, how, row); },
                       problem.system);
        }
    }
    // JSON has no other numbers, and a saved row must equal a fresh one.
    const auto is_finite = [](double value) { return std::isfinite(value); };
    std::erase_if(row.measures, [&](const auto& entry) { return !is_finite(entry.second); });
    for (auto& [name, curve] : row.curves) curve.erase(std::ranges::find_if_not(curve, is_finite), curve.end());
    return row;
}

}  // namespace krylite::study
