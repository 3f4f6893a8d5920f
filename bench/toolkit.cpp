#include "bench/toolkit.hpp"

#include <numeric>
#include <random>

#include "io/matrix/matrix_forms.hpp"
#include "krylite/toolkit.hpp"

namespace krylite::bench {
namespace {

using Numbers = std::vector<double>;

Numbers times(const Csr<double>& a, Operation op, const Numbers& x) {
    Numbers y(x.size());
    io::for_each_entry(a, [&](Index i, Index j, double value) {
        y[op == Operation::none ? i : j] += value * x[op == Operation::none ? j : i];
    });
    return y;
}

template <class T>
std::vector<T> gathered(const std::vector<T>& values, const std::vector<Index>& order) {
    std::vector<T> result(order.size());
    std::ranges::transform(order, result.begin(), [&](Index k) { return values[k]; });
    return result;
}

std::vector<Index> shuffled(Index size) {
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(1));
    return order;
}

std::vector<Index> rows_of_entries(const Csr<double>& a) {
    std::vector<Index> rows;
    for (Index i = 0; i < a.rows; ++i) rows.resize(a.row_start[i + 1], i);
    return rows;
}

class Trial {
public:
    explicit Trial(const Context& context) : stopwatch_([context] { context.wait(); }) {}

    /// The median time of `make` after a warm-up. `result` keeps what it made last.
    template <class Result, class Make>
    Measurement time(const std::string& label, std::optional<Result>& result, const Make& make) const {
        make();
        return {.label = label, .run_ms = stopwatch_.median_ms([&] { result.reset(); }, [&] { result = make(); })};
    }

    /// The same for a matrix that should take x to y.
    template <class Make>
    [[nodiscard]] Measurement check(const std::string& label, const Numbers& x, const Numbers& y,
                                    const Make& make) const {
        std::optional<Matrix<double>> result;
        Measurement figures = time(label, result, make);
        figures.error = relative_residual(result->to_host(), x, y);
        return figures;
    }

private:
    Stopwatch stopwatch_;
};

}  // namespace

void measure_toolkit(const Problem& problem, const Matrix<double>& resident, const ToolkitReport& report) {
    const Matrix<double>& a = resident;
    const Context& context = a.context();
    const Trial trial(context);
    const Numbers& x = problem.b;
    const Numbers y = times(problem.a, Operation::none, x);
    const Numbers transposed_y = times(problem.a, Operation::transpose, x);
    report(trial.check("transpose", x, transposed_y, [&] { return transpose(a); }), &Baseline::transpose_ms);
    {
        const std::vector<Index> order = shuffled(a.rows());
        const Vector<Index> p(context, order);
        report(
            trial.check("random permutation", gathered(x, order), gathered(y, order), [&] { return permute(a, p, p); }),
            {});

        const Matrix<double> b = permute(a, p, p);
        Numbers sum = times(b.to_host(), Operation::none, x);
        std::ranges::transform(sum, y, sum.begin(), std::plus());
        report(trial.check("A + permuted A", x, sum, [&] { return add(1, a, 1, b); }), {});
    }
    if (a.nonzeros() <= INT32_MAX) {
        const std::vector<Index> order = shuffled(Index(a.nonzeros()));
        const Vector<Index> row(context, gathered(rows_of_entries(problem.a), order));
        const Vector<Index> column(context, gathered(problem.a.column, order));
        const Vector<double> value(context, gathered(problem.a.value, order));
        const TripletView<double> triplets{a.rows(), a.columns(), row, column, value};
        report(trial.check("shuffled triplets", x, y, [&] { return from_triplets(context, triplets); }), {});
    }
    std::optional<Multiplier<double>> multiplier;
    const Measurement pattern = trial.time("A A pattern", multiplier, [&] { return Multiplier(a, a); });
    report(pattern, {});
    Measurement square =
        trial.check("A A values", x, times(problem.a, Operation::none, y), [&] { return multiplier->multiply(a, a); });
    report(square, {});
    multiplier.reset();
    square.label = "A A in all";
    square.setup_ms = pattern.run_ms;
    report(square, &Baseline::square_ms);
}

}  // namespace krylite::bench
