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

constexpr int most_shortfalls = 3;

/// How strongly a run in single precision suggests that it will not get there: from 0 to `most_shortfalls`.
int shortfall_of(const Run& run, const Norms& after) {
    if (run.stop == interrupted) return 0;
    if (run.stop == indefinite || run.stop == blew_up || !is_finite(after.plain)) return most_shortfalls;
    const bool is_claimed = run.stop == goal_reached || run.stop == check_due;
    return after.reducible > (is_claimed ? greater(0.5 * run.norm, 2 * run.claimed) : 0.999 * run.norm) ? 1 : 0;
}

}  // namespace

template <class T>
Driver<T>::Driver(Device& device, const DeviceCsr<T>& a, const Options& options)
    : device_(device),
      subject_(device, square(a)),
      rules_(options),
      recipe_{options, pick_method(options), choose_preconditioner(options)},
      residual_(device, a, subject_.sizes),
      in_single_(!precision_option.is(options, "double")) {
    set_up();
    prepare(1);
}

template <class T>
MethodKind Driver<T>::pick_method(const Options& options) {
    return choose_method(options, [&] { return subject_.sizes.diagonal_is_positive && !subject_.asymmetry(); });
}

template <class T>
void Driver<T>::update_values(const DeviceCsr<T>& a) {
    subject_ = {device_, a};
    residual_ = {device_, a, subject_.sizes};
    recipe_.method = pick_method(recipe_.options);
    set_up();
    prepare(best_.view.shape.columns);
}

template <class T>
void Driver<T>::set_up() {
    // Until this has succeeded there is no corrector, so no solve can run on one that is half updated.
    std::unique_ptr<Corrector<T>> corrector =
        corrector_ ? std::move(corrector_) : make_corrector<T>(device_, recipe_, in_single_);
    setup_failure_.reset();
    has_run_ = false;
    try {
        corrector->take(subject_);
        corrector_ = std::move(corrector);
    } catch (const Failure& failure) {
        corrector.reset();
        setup_failure_ = failure;
        if (may_go_double()) go_double("the set-up failed in single precision");
    }
}

template <class T>
void Driver<T>::go_double(std::string_view why) {
    notes_.push_back(fmt::format("{}, so the solver went on in double", why));
    in_single_ = false;
    corrector_.reset();
    set_up();
}

/// Returns where residuals go.
template <class T>
Vectors<T> Driver<T>::prepare(int columns) {
    if (!best_.view || best_.view.shape.columns != columns) best_ = device_.block<T>({subject_.a.rows, columns});
    if (!corrector_ && !setup_failure_) set_up();  // the last try ended in an error
    if (corrector_) return corrector_->prepare(columns);
    spare_ = device_.block<T>(best_.view.shape);
    return spare_.view;
}

template <class T>
std::vector<Result> Driver<T>::solve(Input<T> b, Vectors<T> x, const Monitor& monitor) {
    has_run_ = false;
    std::vector<Column> columns = judge_guess(b, x);
    while (std::ranges::any_of(columns, &Column::is_open)) run_once(columns, b, x, monitor);

    std::vector<Result> results;
    results.reserve(columns.size());
    for (int c = 0; c < b.shape.columns; ++c)
        results.push_back(conclude(columns[c], x.slice(c, 1), best_.view.slice(c, 1)));
    return results;
}

template <class T>
auto Driver<T>::judge_guess(Input<T> b, Vectors<T> x) -> std::vector<Column> {
    const std::vector<Norms> loads = residual_.norms_of(b);
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!is_finite(loads[c].plain)) throw bad_input("the right-hand side is not finite (NaN or infinity)");
        if (loads[c].plain == 0) device_.fill_bytes(x.column(c), 0, subject_.a.rows * sizeof(T));
    }
    const std::vector<Norms> residuals = residual_.recompute(b, x, prepare(b.shape.columns));
    std::vector<Column> columns;
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!is_finite(residuals[c].plain)) throw bad_input("the initial guess, or A times it, is not finite");
        Column& column = columns.emplace_back(Referee(rules_, loads[c]));
        column.referee.review(residuals[c], running, 0);
        column.history = {loads[c].plain > 0 ? residuals[c].plain / loads[c].plain : 0};
        if (!column.is_open()) continue;
        column.failure = find_loaded_empty_row(device_, subject_.sizes, b.column(c));
        if (!column.failure) column.failure = setup_failure_;
    }
    return columns;
}

template <class T>
void Driver<T>::run_once(std::span<Column> columns, Input<T> b, Vectors<T> x, const Monitor& monitor) {
    // Single precision gets half of a long budget, which leaves double a fair try.
    const int reserved = may_go_double() && rules_.max_iterations >= 2000 ? rules_.max_iterations / 2 : 0;
    std::vector<Run> runs(columns.size());
    for (int c = 0; c < b.shape.columns; ++c) {
        if (!columns[c].is_open()) continue;
        const Referee& referee = columns[c].referee;
        runs[c] = {referee.latest().reducible, referee.goal(), greater(1, referee.iterations_left() - reserved),
                   columns[c].beginning};
        if (referee.latest_is_best()) device_.copy(best_.view.slice(c, 1), x.slice(c, 1));
    }
    corrector_->correct(x, runs, [&](int c, double residual) {
        std::vector<double>& history = columns[c].history;
        history.push_back(is_finite(residual) ? residual / columns[c].referee.b().plain : history.back());
        return !monitor || monitor(int(history.size()) - 1, history.back());
    });
    has_run_ = true;
    std::vector<Norms> residuals = residual_.recompute(b, x, prepare(b.shape.columns));

    bool gives_up_single = false;
    for (int c = 0; c < b.shape.columns && may_go_double(); ++c) {
        const int left = columns[c].referee.iterations_left() - runs[c].steps;
        const bool is_late = left <= reserved && runs[c].stop == out_of_steps;
        if (!columns[c].is_open() || left <= 0) continue;
        const int shortfall = shortfall_of(runs[c], residuals[c]);
        columns[c].shortfalls = shortfall > 0 ? columns[c].shortfalls + shortfall : 0;
        if (!is_late && greater(columns[c].shortfalls, columns[c].referee.fruitless_runs()) < most_shortfalls) continue;
        gives_up_single = true;
        runs[c].stop = out_of_steps;
        if (!(residuals[c].plain < 1e3 * columns[c].referee.best().plain))
            device_.copy(x.slice(c, 1), best_.view.slice(c, 1));
    }
    if (gives_up_single) {
        go_double("single precision stalled");
        residuals = residual_.recompute(b, x, prepare(b.shape.columns));
    }

    for (int c = 0; c < b.shape.columns; ++c) {
        Column& column = columns[c];
        if (!column.is_open()) continue;
        const bool is_claimed = runs[c].stop == goal_reached || runs[c].stop == check_due;
        const bool is_close = in_single_ && is_claimed && residuals[c].reducible < 2 * runs[c].claimed;
        if (gives_up_single) column.referee.start_afresh();
        column.referee.review(residuals[c], is_claimed && !is_close ? goal_reached : runs[c].stop, runs[c].steps);
        column.beginning = gives_up_single ? Beginning::first : is_close ? Beginning::resume : Beginning::restart;
        if (column.is_open()) column.failure = setup_failure_;
    }
}

template <class T>
Result Driver<T>::conclude(Column& column, Vectors<T> x, Input<T> best) {
    const Referee& referee = column.referee;
    Failure outcome = column.failure.value_or(Failure{referee.verdict().value_or(Status::converged), {}});
    if (!column.failure && outcome.status != Status::converged) {
        outcome = diagnose(subject_, recipe_, referee, outcome.status);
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
    chosen.merge(rules_.choices());
    chosen.emplace("device", device_.name());
    chosen.emplace("solver.method", recipe_.method.name);
    chosen.emplace("preconditioner.type", recipe_.preconditioner.name);
    return chosen;
}

template <class T>
std::vector<std::string> Driver<T>::notes() const {
    std::vector<std::string> all = notes_;
    if (!corrector_) return all;
    for (const auto* more : {&corrector_->storage.notes, &corrector_->notes})
        all.insert(all.end(), more->begin(), more->end());
    return all;
}

#define INSTANTIATE(T) template class Driver<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
