#include "bench/contender.hpp"

#include <fmt/core.h>

#include <memory>

#include "krylite/solver.hpp"

namespace krylite::bench {
namespace {

Stopwatch stopwatch_for(const Context& context) {
    return Stopwatch([context] { context.wait(); });
}

std::string storage_label(const Options& resolved) {
    return fmt::format("{}/{}", resolved.get("storage.format"), resolved.get("storage.kernel"));
}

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

    Measurement multiply(const Options& options) {
        Product<double>(a_, options).apply(b_, x_);

        Measurement figures;
        const auto product = set_up<Product<double>>(options, figures);
        figures.run_ms = stopwatch_.queued_ms([&] { product->apply(b_, x_); });
        Options resolved;
        for (const auto& [key, value] : product->report().choices) resolved.set(key, value);
        figures.label = storage_label(resolved);
        figures.error = relative_residual(problem_.a, problem_.b, x_.to_host());
        figures.peak_share = peak_share();
        return figures;
    }

    Measurement solve(const Options& options, int warm_up_iterations) {
        Options brief = options;
        brief.set("solver.max_iterations", std::to_string(warm_up_iterations));
        Result result = Solver<double>(a_, brief).solve(b_, x_);

        Measurement figures;
        const auto solver = set_up<Solver<double>>(options, figures);
        figures.run_ms = stopwatch_.median_ms([&] { x_.assign(zeros_); }, [&] { result = solver->solve(b_, x_); });
        figures.iterations = result.iterations;
        figures.label = storage_label(solver->config());
        if (!result) figures.label += fmt::format(" ({})", name_of(result.status));
        figures.error = relative_residual(problem_.a, x_.to_host(), problem_.b);
        figures.peak_share = peak_share();
        return figures;
    }

private:
    template <class Prepared>
    std::unique_ptr<Prepared> set_up(const Options& options, Measurement& figures) const {
        std::unique_ptr<Prepared> prepared;
        figures.setup_ms = stopwatch_.median_ms([&] { prepared.reset(); },
                                                [&] { prepared = std::make_unique<Prepared>(a_, options); });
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
    return task.solve ? trial.solve(task.options, task.solve->warm_up_iterations()) : trial.multiply(task.options);
}

double copy_bandwidth(const Context& context) {
    const std::size_t bytes = std::size_t{1} << (context.name() == "cpu" ? 27 : 30);
    const auto first = context.allocate(bytes);
    const auto second = context.allocate(bytes);
    const double ms = stopwatch_for(context).median_ms([&] { context.copy(first.get(), second.get(), bytes); },
                                                       [&] { context.copy(second.get(), first.get(), bytes); });
    return 2 * double(bytes) / (1e-3 * ms);
}

}  // namespace krylite::bench
