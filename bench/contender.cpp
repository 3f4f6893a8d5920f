#include "bench/contender.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <memory>

#include "bench/problems/generators.hpp"
#include "core/error.hpp"
#include "krylite/solver.hpp"
#include "sparse/formats/plan.hpp"

namespace krylite::bench {
namespace {

Stopwatch stopwatch_for(const Context& context) {
    return Stopwatch([context] { context.wait(); });
}

std::string storage_label(const Options& resolved) {
    std::string label = fmt::format("{}/{}", resolved.get("storage.format"), resolved.get("storage.kernel"));
    for (const char* key : {"values", "column_bits", "lanes", "renumber"}) {
        const std::string value = resolved.get(fmt::format("storage.{}", key));
        if (value != "auto" && value != "none") label += fmt::format(" {}={}", key, value);
    }
    return label;
}

std::string storage_label(const Product<double>& product) {
    return storage_label(Option::settle({}, product.report().choices));
}

/// Every layout that could be the fastest.
std::vector<Options> named_layouts(const Options& base, bool with_rcm) {
    using enum StorageFormat;
    std::vector<Options::Values> variants = variants_of(csr);
    variants.front().emplace(storage_option::kernel.key, storage_option::kernel.word_for(StorageKernel::sub_warp));
    for (const StorageFormat format : {csr, sell, bsr, hyb, dia, stencil})
        std::ranges::copy(variants_of(format), std::back_inserter(variants));
    std::vector<Options> layouts;
    for (const char* renumber : {"none", "rcm"}) {
        for (const Options::Values& keys : variants) {
            Options& options = layouts.emplace_back(base).set("storage.renumber", renumber);
            for (const auto& [key, value] : keys) options.set(key, value);
        }
        if (!with_rcm) break;
    }
    return layouts;
}

/// Every value differs, and not by one factor. Symmetry and definiteness are kept.
Csr<double> with_changed_values(Csr<double> a) {
#pragma omp parallel for
    for (Index i = 0; i < a.rows; ++i) {
        for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) a.value[k] *= a.column[k] == i ? 1.625 : 1.5;
    }
    return a;
}

std::vector<double> node_positions(const Problem& problem) {
    constexpr double spacing[] = {1, 1.1, 1.25};
    if (problem.site.empty()) throw bad_input("a matrix from a file has no coordinates");
    std::vector<double> positions(problem.a.rows);
    for (Index i = 0; i < problem.a.rows; ++i)
        positions[i] = spacing[i % 3] * problem.grid.point(problem.site[i])[i % 3];
    return positions;
}

std::string failure_label(const Result& result) { return result ? "" : fmt::format(" ({})", name_of(result.status)); }

/// One task's copy of a system, in a context of its own so that the peak of memory is that task's alone.
class Trial {
public:
    Trial(const Problem& problem, const Matrix<double>& resident)
        : problem_(problem),
          context_(resident.context().name()),
          stopwatch_(stopwatch_for(context_)),
          zeros_(problem.b.size()),
          b_(context_, problem.b),
          x_(context_, zeros_),
          vector_bytes_(context_.live_bytes()),
          a_(context_, resident.view()) {}

    Measurement multiply(const Task& task) {
        const Options& options = task.options;
        Product<double>(a_, options).apply(b_, x_);

        Measurement figures;
        const auto product = set_up<Product<double>>(options, figures);
        figures.run_ms = stopwatch_.queued_ms([&] { product->apply(b_, x_); });
        figures.label = storage_label(*product);
        figures.error = relative_residual(problem_.a, problem_.b, x_.to_host());
        figures.peak_share = peak_share();
        if (task.sweep) figures.remarks.push_back(sweep(*product, options, figures.run_ms));
        return figures;
    }

    Measurement solve(const Task& task, int warm_up_iterations) {
        const Options& options = task.options;
        Options brief = options;
        brief.set("solver.max_iterations", std::to_string(warm_up_iterations));
        const std::vector<double> positions = task.coordinates ? node_positions(problem_) : std::vector<double>{};
        const Hints<double> hints{.coordinates = positions};
        Result result = Solver<double>(a_, brief, hints).solve(b_, x_);

        Measurement figures;
        auto solver = set_up<Solver<double>>(options, figures, hints);
        // A solver remembers which attempts failed, so each timed solve is its first.
        const auto start_afresh = [&] {
            solver.reset();
            solver = std::make_unique<Solver<double>>(a_, options, hints);
            x_.assign(zeros_);
        };
        figures.run_ms = stopwatch_.median_ms(start_afresh, [&] { result = solver->solve(b_, x_); });
        figures.iterations = result.iterations;
        figures.label = storage_label(solver->config()) + failure_label(result);
        figures.error = relative_residual(problem_.a, x_.to_host(), problem_.b);
        figures.peak_share = peak_share();
        if (options.get("preconditioner.type") != "jacobi") figures.remarks = solver->notes();
        if (task.columns > 1) figures.remarks.push_back(solve_columns(*solver, task.columns, figures.run_ms));
        if (task.update) figures.remarks.push_back(update(*solver, figures.setup_ms));
        return figures;
    }

private:
    std::string sweep(Product<double>& automatic, const Options& base, double automatic_ms) {
        const int batch = int(std::clamp(1 / automatic_ms, 4.0, 20.0));  // about a millisecond
        const auto time = [&](Product<double>& product) {
            return stopwatch_.queued_ms([&] { product.apply(b_, x_); }, batch);
        };
        std::optional<Product<double>> best;
        double best_ms = std::numeric_limits<double>::infinity();
        for (const Options& options : named_layouts(base, automatic.report().choices.at("storage.renumber") == "rcm")) {
            std::optional<Product<double>> product;
            try {
                product.emplace(a_, options);
            } catch (const Error&) {
                continue;  // the layout does not suit this matrix, or does not fit
            }
            if (const double ms = time(*product); ms < best_ms) {
                best_ms = ms;
                best = std::move(product);
            }
        }
        if (!best) return "Every named layout was refused";
        automatic_ms = time(automatic);  // in the same batches as the others
        x_.assign(zeros_);
        best->apply(b_, x_);
        return fmt::format("Auto {:.4f} / best {} {:.4f} ({:.0e}) = {:.2f}x", automatic_ms, storage_label(*best),
                           best_ms, relative_residual(problem_.a, problem_.b, x_.to_host()), automatic_ms / best_ms);
    }

    std::string solve_columns(Solver<double>& solver, int count, double one_ms) const {
        const Offset rows = a_.rows();
        std::vector<double> sides(rows * count);
#pragma omp parallel for
        for (Offset k = 0; k < rows * count; ++k) sides[k] = 0.5 + uniform(k, 7);
        const std::vector<double> zeros(sides.size());
        const Vector<double> b(context_, sides);
        Vector<double> x(context_, zeros);

        solver.set_monitor([](int iteration, double) { return iteration < 2; });
        std::vector<Result> results = solver.solve(b, x, count);  // a warm-up
        solver.set_monitor({});
        const double ms = stopwatch_.median_ms([&] { x.assign(zeros); }, [&] { results = solver.solve(b, x, count); });

        const std::vector<double> solutions = x.to_host();
        double worst = 0;
        int iterations = 0;
        std::string failure;
        for (int c = 0; c < count; ++c) {
            const auto column = [&](const std::vector<double>& all) {
                return std::vector<double>(all.begin() + c * rows, all.begin() + (c + 1) * rows);
            };
            const double error = relative_residual(problem_.a, column(solutions), column(sides));
            if (error > worst || std::isnan(error)) worst = error;
            iterations = std::max(iterations, results[c].iterations);
            if (failure.empty()) failure = failure_label(results[c]);
        }
        return fmt::format("{} columns {:.2f} ms = {:.2f}x one, at most {} iterations ({:.1e}){}", count, ms,
                           ms / one_ms, iterations, worst, failure);
    }

    std::string update(Solver<double>& solver, double setup_ms) {
        const Csr<double> changed = with_changed_values(problem_.a);
        const Vector<double> values(context_, changed.value);
        const double ms = stopwatch_.median_ms([&] { solver.update_values({a_.view().value, values.size()}); },
                                               [&] { solver.update_values(values); });
        x_.assign(zeros_);
        const Result result = solver.solve(b_, x_);
        return fmt::format("Update {:.2f} ms = {:.2f} of the set-up, then {} iterations ({:.1e}){}", ms, ms / setup_ms,
                           result.iterations, relative_residual(changed, x_.to_host(), problem_.b),
                           failure_label(result));
    }

    template <class Prepared, class... More>
    std::unique_ptr<Prepared> set_up(const Options& options, Measurement& figures, const More&... more) const {
        std::unique_ptr<Prepared> prepared;
        figures.setup_ms = stopwatch_.median_ms([&] { prepared.reset(); },
                                                [&] { prepared = std::make_unique<Prepared>(a_, options, more...); });
        return prepared;
    }

    [[nodiscard]] double peak_share() const {
        const std::size_t csr_bytes = a_.nonzeros() * (sizeof(double) + sizeof(Index)) + a_.rows() * sizeof(Offset);
        return double(context_.peak_bytes() - vector_bytes_) / double(csr_bytes);
    }

    const Problem& problem_;
    Context context_;
    Stopwatch stopwatch_;
    std::vector<double> zeros_;
    Vector<double> b_;
    Vector<double> x_;
    std::size_t vector_bytes_;
    Matrix<double> a_;
};

}  // namespace

Measurement measure_krylite(const Problem& problem, const Matrix<double>& resident, const Task& task) {
    Trial trial(problem, resident);
    return task.solve ? trial.solve(task, task.solve->warm_up_iterations()) : trial.multiply(task);
}

double upload_bandwidth(const Context& context) {
    const std::vector<char> host(std::size_t{1} << 28, 1);
    const auto there = context.allocate(host.size());
    const auto upload = [&] { context.copy(there.get(), host.data(), host.size()); };
    return double(host.size()) / (1e-3 * stopwatch_for(context).median_ms(upload, upload));
}

}  // namespace krylite::bench
