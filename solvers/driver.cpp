#include "solvers/driver.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "solvers/diagnosis.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
const DeviceCsr<T>& square(const DeviceCsr<T>& a) {
    if (a.rows == a.columns) return a;
    throw bad_input("the matrix is {} x {}, but only a square one can be solved", a.rows, a.columns);
}

}  // namespace

template <class T>
Driver<T>::Driver(Device& device, const DeviceCsr<T>& a, const Options& options)
    : device_(device),
      a_(square(a)),
      sizes_(row_sizes_of(device, a)),
      rules_(options),
      recipe_{options,
              choose_method(options, [&] { return sizes_.diagonal_is_positive && !find_asymmetry(device, a, sizes_); }),
              choose_preconditioner(options)},
      residual_(device, a, sizes_) {
    try {
        corrector_ = make_corrector(device, a, sizes_, recipe_);
    } catch (const Failure& failure) {
        setup_failure_ = failure;
    }
    prepare(1);
}

/// Returns where residuals go.
template <class T>
Vectors<T> Driver<T>::prepare(int columns) {
    if (!best_.view || best_.view.shape.columns != columns) best_ = device_.block<T>({a_.rows, columns});
    return corrector_ ? corrector_->prepare(columns) : best_.view;
}

template <class T>
std::vector<Result> Driver<T>::solve(Input<T> b, Vectors<T> x, const Monitor& monitor) {
    const Vectors<T> r = prepare(b.shape.columns);
    std::vector<Column> columns = judge_guess(b, x, r);
    while (std::ranges::any_of(columns, &Column::is_open)) run_once(columns, b, x, r, monitor);

    std::vector<Result> results;
    results.reserve(columns.size());
    for (int c = 0; c < b.shape.columns; ++c)
        results.push_back(conclude(columns[c], x.slice(c, 1), best_.view.slice(c, 1)));
    return results;
}

template <class T>
auto Driver<T>::judge_guess(Input<T> b, Vectors<T> x, Vectors<T> r) -> std::vector<Column> {
    const std::vector<Norms> loads = residual_.norms_of(b);
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!is_finite(loads[c].plain)) throw bad_input("the right-hand side is not finite (NaN or infinity)");
        if (loads[c].plain == 0) device_.fill_bytes(x.column(c), 0, a_.rows * sizeof(T));
    }
    const std::vector<Norms> residuals = residual_.recompute(b, x, r);
    std::vector<Column> columns;
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!is_finite(residuals[c].plain)) throw bad_input("the initial guess, or A times it, is not finite");
        Column& column = columns.emplace_back(Referee(rules_, loads[c]));
        column.referee.review(residuals[c], running, 0);
        column.history = {loads[c].plain > 0 ? residuals[c].plain / loads[c].plain : 0};
        if (!column.is_open()) continue;
        column.failure = find_loaded_empty_row(device_, sizes_, b.column(c));
        if (!column.failure) column.failure = setup_failure_;
    }
    return columns;
}

template <class T>
void Driver<T>::run_once(std::span<Column> columns, Input<T> b, Vectors<T> x, Vectors<T> r, const Monitor& monitor) {
    std::vector<Run> runs(columns.size());
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!columns[c].is_open()) continue;
        const Referee& referee = columns[c].referee;
        runs[c] = {referee.latest().reducible, referee.goal(), referee.iterations_left()};
        if (referee.latest_is_best()) device_.copy(best_.view.slice(c, 1), x.slice(c, 1));
    }
    corrector_->correct(x, runs, [&](int c, double residual) {
        std::vector<double>& history = columns[c].history;
        history.push_back(is_finite(residual) ? residual / columns[c].referee.b().plain : history.back());
        return !monitor || monitor(int(history.size()) - 1, history.back());
    });
    const std::vector<Norms> residuals = residual_.recompute(b, x, r);
    for (int c = 0; c < b.shape.columns; ++c) {
        if (columns[c].is_open()) columns[c].referee.review(residuals[c], runs[c].stop, runs[c].steps);
    }
}

template <class T>
Result Driver<T>::conclude(Column& column, Vectors<T> x, Input<T> best) {
    const Referee& referee = column.referee;
    Failure outcome = column.failure.value_or(Failure{referee.verdict().value_or(Status::converged), {}});
    if (!column.failure && outcome.status != Status::converged) {
        outcome = diagnose(device_, a_, sizes_, recipe_, referee, outcome.status);
    }
    const bool was_cut_short = outcome.status == Status::iteration_limit || outcome.status == Status::cancelled;
    const bool keeps_latest = referee.latest_is_best() || outcome.status == Status::converged ||
                              (was_cut_short && recipe_.method.minimizes_error);
    if (!keeps_latest) device_.copy(x, best);
    const double residual = (keeps_latest ? referee.latest() : referee.best()).plain;
    return {outcome.status, outcome.message, referee.iterations(), residual > 0 ? residual / referee.b().plain : 0,
            std::move(column.history)};
}

template <class T>
Options::Values Driver<T>::choices() const {
    Options::Values chosen = corrector_ ? corrector_->storage.choices : Options::Values{};
    chosen.emplace("device", device_.name());
    chosen.emplace("solver.method", recipe_.method.name);
    chosen.emplace("preconditioner.type", recipe_.preconditioner.name);
    return chosen;
}

template <class T>
std::vector<std::string> Driver<T>::notes() const {
    if (!corrector_) return {};
    std::vector<std::string> all = corrector_->storage.notes;
    all.insert(all.end(), corrector_->notes.begin(), corrector_->notes.end());
    return all;
}

#define INSTANTIATE(T) template class Driver<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
