#include "solvers/driver.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "solvers/diagnosis.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int most_shortfalls = 3;

/// Ends a set-up that the caller no longer waits for.
struct Interruption {};

bool is_claimed(const Run& run) { return run.stop == goal_reached || run.stop == check_due; }

/// Whether a run in single precision suggests that it will not get there.
bool falls_short(const Run& run, const Norms& after) {
    return after.reducible > (is_claimed(run) ? greater(0.5 * run.norm, 2 * run.claimed) : 0.999 * run.norm);
}

/// Whether other means might do better.
bool is_setback(std::optional<Status> verdict) {
    return verdict && verdict != Status::converged && verdict != Status::cancelled &&
           verdict != Status::iteration_limit;
}

}  // namespace

template <class T>
Driver<T>::Driver(Device& device, const DeviceCsr<T>& a, const Options& options, Extras<T> extras)
    : device_(device),
      budget_(memory_option.is(options, "none") ? SIZE_MAX : std::size_t(memory_option.real(options))),
      subject_(device, a, std::move(extras)),
      rules_(options),
      residual_(device, subject_),
      null_space_(NullSpace<T>::of(device, subject_)),
      means_(device, subject_, options) {
    const Override budget(device_.budget, budget_);
    make_room(1);
    means_.take_values();
}

template <class T>
void Driver<T>::update_values(const DeviceCsr<T>& a) {
    const Override budget(device_.budget, budget_);
    Subject<T> subject(device_, a, subject_.extras);
    std::unique_ptr<NullSpace<T>> null_space = NullSpace<T>::of(device_, subject);
    Residual<T> residual(device_, subject);
    residual.reserve(best_.view.shape.columns);
    residual_ = std::move(residual);
    subject_ = std::move(subject);
    null_space_ = std::move(null_space);
    has_run_ = false;
    means_.take_values();
}

template <class T>
void Driver<T>::make_room(int columns) {
    if (best_.view && best_.view.shape.columns == columns) return;
    residual_.reserve(columns);
    if (rules_.projects_rhs) projected_b_ = device_.block<T>({subject_.a.rows, columns});
    best_ = device_.block<T>({subject_.a.rows, columns});
}

template <class T>
std::vector<Result> Driver<T>::solve(Input<T> b, Vectors<T> x, const Monitor& monitor, const Observer<T>& observer,
                                     Clock::time_point start) {
    const Override budget(device_.budget, budget_);
    has_run_ = false;
    agree(device_.ranks, [&] {
        make_room(b.shape.columns);
        means_.prepare(b.shape.columns);
        iterate_ = observer ? device_.block<T>(b.shape) : Block<T>{};
    });
    Job job{b, x, monitor, observer, start};
    judge_load(job);
    while (std::ranges::any_of(job.columns, &Column::is_open)) {
        run_once(job);
        change_means(job);
    }
    std::vector<Result> results;
    results.reserve(b.shape.columns);
    for (int c = 0; c < b.shape.columns; ++c) results.push_back(conclude(job, c));
    means_.record_solve(std::ranges::max(results, {}, &Result::iterations).iterations);
    return results;
}

/// The part of x in the null space goes first, so that the verdict is on the x that comes back.
template <class T>
std::vector<Norms> Driver<T>::recompute(const Job& job) {
    const Vectors<T> r = means_.prepare(job.b.shape.columns);
    if (null_space_) null_space_->remove_from(job.x);
    std::vector<Norms> norms = residual_.recompute(job.b, job.x, r);
    if (null_space_ && null_space_->is_two_sided) null_space_->remove_from(r);
    return norms;
}

template <class T>
void Driver<T>::judge_load(Job& job) {
    const int count = job.b.shape.columns;
    const std::vector<Norms> given = residual_.norms_of(job.b);
    std::vector<Norms> loads = given;
    PerColumn<double> unmet{};
    const bool knows_range = null_space_ && null_space_->is_two_sided;
    for (int c = 0; c < count; ++c) {
        if (!is_finite(given[c].plain)) throw bad_input("the right-hand side is not finite (NaN or infinity)");
        if (knows_range) unmet.value[c] = null_space_->norm_in(job.b.slice(c, 1));
    }
    if (knows_range && rules_.projects_rhs) {
        device_.copy(projected_b_.view, job.b);
        // The rounding errors of one pass can outweigh a small remainder.
        for (int pass = 0; pass < 2; ++pass) null_space_->remove_from(projected_b_.view);
        job.b = projected_b_.view;
        loads = residual_.norms_of(job.b);
    }
    for (int c = 0; c < count; ++c) {
        if (loads[c].plain <= 8 * epsilon<T> * given[c].plain) {
            loads[c] = {};
            device_.fill_bytes(job.x.column(c), 0, subject_.a.rows * sizeof(T));
            if (given[c].plain > 0) device_.fill_bytes(projected_b_.view.column(c), 0, subject_.a.rows * sizeof(T));
        }
        Column& column =
            job.columns.emplace_back(Referee(rules_, loads[c]), unmet[c] > 0 ? unmet[c] / given[c].plain : 0);
        if (!rules_.projects_rhs && unmet[c] > column.referee.target())
            column.failure =
                inconsistency_failure(column.inconsistency, null_space_->dimension(), null_space_->is_given);
    }
    const std::vector<Norms> residuals = recompute(job);
    for (int c = 0; c < count; ++c) {
        if (!is_finite(residuals[c].plain)) throw bad_input("the initial guess, or A times it, is not finite");
        job.columns[c].history = {loads[c].plain > 0 ? residuals[c].plain / loads[c].plain : 0};
    }
    start_afresh(job, residuals, ~0U);
    for (int c = 0; c < count; ++c) {
        if (job.columns[c].referee.verdict() == Status::converged) continue;
        if (auto empty = find_loaded_empty_row(device_, subject_.sizes, job.b.column(c), subject_.first_row))
            job.columns[c].failure = empty;
    }
}

/// `columns` has a bit for each that begins anew, with the present means.
template <class T>
void Driver<T>::start_afresh(Job& job, std::span<const Norms> residuals, unsigned columns) {
    for (std::size_t c = 0; c < residuals.size(); ++c) {
        if ((columns >> c & 1) == 0) continue;
        Column& column = job.columns[c];
        column.referee.review(residuals[c], running, 0);
        column.beginning = Beginning::first;
        column.pace = {residuals[c].reducible, column.referee.goal(), means_.patience()};
        column.lags = false;
        column.shortfalls = 0;
        if (column.is_open()) column.failure = means_.failure();
    }
}

/// Told of each step. False only if the caller wants no more.
template <class T>
bool Driver<T>::may_go_on(Job& job, int column, double residual) {
    Column& own = job.columns[column];
    own.history.push_back(is_finite(residual) ? residual / own.referee.b().plain : own.history.back());
    if (job.observer)
        job.observer(column, int(own.history.size()) - 1,
                     {iterate_.view.column(column), std::size_t(job.x.shape.rows)});
    own.lags = own.lags || !own.pace.keeps_up(residual);
    if (device_.ranks == nullptr) return is_wanted(job, column);
    // All ranks must stop at the same step, and asking them costs a message.
    job.wants_to_stop = !is_wanted(job, column) || job.wants_to_stop;
    if (own.history.size() % 4 != 0 || !on_any(device_.ranks, job.wants_to_stop)) return true;
    job.is_out_of_time = on_any(device_.ranks, job.is_out_of_time);
    return false;
}

template <class T>
bool Driver<T>::is_wanted(Job& job, int column) {
    const Column& own = job.columns[column];
    job.is_out_of_time = std::chrono::duration<double>(Clock::now() - job.start).count() > rules_.max_seconds;
    return (!job.monitor || job.monitor(int(own.history.size()) - 1, own.history.back())) && !job.is_out_of_time;
}

template <class T>
void Driver<T>::run_once(Job& job) {
    // Single precision gets half of a long budget, which leaves double a fair try.
    const int reserved = means_.may_go_double() && rules_.max_iterations >= 2000 ? rules_.max_iterations / 2 : 0;
    std::vector<Run> runs(job.columns.size());
    for (int c = 0; c < int(runs.size()); ++c) {
        if (!job.columns[c].is_open()) continue;
        const Referee& referee = job.columns[c].referee;
        runs[c] = {referee.latest().reducible, referee.goal(), greater(1, referee.iterations_left() - reserved),
                   job.columns[c].beginning};
        if (referee.latest_is_best()) device_.copy(best_.view.slice(c, 1), job.x.slice(c, 1));
    }
    bool goes_on = true;
    means_.corrector()->correct(
        job.x, runs,
        [&](int c, double residual) {
            goes_on = may_go_on(job, c, residual) && goes_on;
            return goes_on && !job.columns[c].lags;
        },
        iterate_.view);
    has_run_ = true;

    const std::vector<Norms> residuals = recompute(job);
    for (int c = 0; c < int(runs.size()); ++c) {
        Column& column = job.columns[c];
        Run& run = runs[c];
        if (!column.is_open()) continue;
        if (run.stop == interrupted && goes_on) run.stop = out_of_steps;
        const bool is_close = means_.is_in_single() && is_claimed(run) && residuals[c].reducible < 2 * run.claimed;
        column.referee.review(residuals[c], is_claimed(run) && !is_close ? goal_reached : run.stop, run.steps);
        column.beginning = is_close ? Beginning::resume : Beginning::restart;
        if (run.stop == goal_reached) column.pace = {residuals[c].reducible, column.referee.goal(), means_.patience()};
        if (!means_.may_go_double()) continue;
        column.shortfalls = falls_short(run, residuals[c]) ? column.shortfalls + 1 : 0;
        column.lags =
            column.lags || column.shortfalls >= most_shortfalls || column.referee.iterations_left() <= reserved;
    }
}

/// Why the present means should be given up for this column's sake.
template <class T>
std::optional<Setback> Driver<T>::complaint_of(const Job& job, int column) {
    const Column& own = job.columns[column];
    const Referee& referee = own.referee;
    if (own.failure || !(is_setback(referee.verdict()) || (own.is_open() && own.lags))) return std::nullopt;
    // No method gets below what rounding x alone leaves, and on a large system the next try would be costly.
    // Far from a solution, though, a huge x may be the fault of these means.
    if (referee.verdict() == Status::rounding_limit && !means_.may_go_double() && subject_.nonzeros_of_all > 100'000 &&
        referee.is_near() && referee.latest().plain < 10 * residual_.floor_for(job.x.slice(column, 1))) {
        return std::nullopt;
    }
    const Setback::Kind kind = !referee.verdict()                          ? Setback::Kind::too_slow
                               : referee.verdict() == Status::not_definite ? Setback::Kind::indefinite
                                                                           : Setback::Kind::stalled;
    return Setback{kind,
                   fmt::format("{} after {} iterations in all, at a relative residual of {:.1e}",
                               referee.verdict() ? setback_text(*referee.verdict()) : "was too slow",
                               referee.iterations(), referee.best().plain / referee.b().plain),
                   own.pace.rate()};
}

/// A set-up on the host can be long, so the monitor and the time limit are heard during it too.
template <class T>
bool Driver<T>::move_on(Job& job, const Setback& setback, int column) {
    Clock::time_point asked;
    const std::function<void()> listen = [&] {
        if (Clock::now() - asked < std::chrono::milliseconds(100)) return;
        if (!is_wanted(job, column)) throw Interruption{};
        asked = Clock::now();
    };
    const Override listening(subject_.checkpoint, device_.ranks == nullptr ? &listen : nullptr);
    try {
        return means_.move_on(setback);
    } catch (const Interruption&) {
        for (Column& each : job.columns) {
            if (each.is_open() || is_setback(each.referee.verdict())) each.referee.cancel();
        }
        return false;
    }
}

template <class T>
void Driver<T>::change_means(Job& job) {
    std::optional<Setback> setback;
    int complainer = -1;
    while (!setback && ++complainer < int(job.columns.size())) setback = complaint_of(job, complainer);
    if (!setback) return;
    const bool minimizes_error = means_.recipe().method.minimizes_error;
    if (!move_on(job, *setback, complainer)) {
        for (Column& column : job.columns) column.lags = false, column.pace = {};
        return;
    }
    unsigned reopened = 0;
    for (int c = 0; c < int(job.columns.size()); ++c) {
        const Column& column = job.columns[c];
        if (column.failure || !(column.is_open() || is_setback(column.referee.verdict()))) continue;
        reopened |= 1U << c;
        const bool keeps_latest =
            column.referee.latest_is_best() ||
            (minimizes_error && column.is_open() && column.referee.latest().plain < 1e3 * column.referee.best().plain);
        if (!keeps_latest) device_.copy(job.x.slice(c, 1), best_.view.slice(c, 1));
    }
    start_afresh(job, recompute(job), reopened);
}

template <class T>
Result Driver<T>::conclude(Job& job, int column) {
    Column& own = job.columns[column];
    const Referee& referee = own.referee;
    Failure outcome = own.failure.value_or(Failure{referee.verdict().value_or(Status::converged), {}});
    const bool was_cut_short = outcome.status == Status::iteration_limit || outcome.status == Status::cancelled;
    if (outcome.status == Status::cancelled && job.is_out_of_time) outcome.status = Status::time_limit;
    if (!own.failure && outcome.status != Status::converged) {
        outcome =
            diagnose(subject_, means_.recipe(), referee, outcome.status, null_space_ && !null_space_->is_two_sided);
    }
    const bool keeps_latest = referee.latest_is_best() || outcome.status == Status::converged ||
                              (was_cut_short && means_.corrector() && outcome.status != Status::not_symmetric &&
                               means_.recipe().method.minimizes_error);
    if (!keeps_latest) device_.copy(job.x.slice(column, 1), best_.view.slice(column, 1));
    const double residual = (keeps_latest ? referee.latest() : referee.best()).plain;
    return {outcome.status,         outcome.message,
            referee.iterations(),   residual > 0 ? residual / referee.b().plain : 0,
            std::move(own.history), own.inconsistency};
}

template <class T>
Options::Values Driver<T>::choices() const {
    Options::Values chosen = means_.choices();
    chosen.merge(rules_.choices());
    chosen.emplace("device", device_.name());
    return chosen;
}

template <class T>
std::vector<std::string> Driver<T>::notes() const {
    std::vector<std::string> all = means_.notes();
    if (subject_.sizes.is_triangular)
        all.emplace_back("only one triangle has entries; if the other was left out, set problem.mirror=true");
    if (!null_space_) return all;
    if (!null_space_->is_given) {
        all.push_back(
            fmt::format("the matrix is singular: x has zero mean in each region whose rows sum to zero ({} found)",
                        null_space_->dimension()));
    }
    if (rules_.projects_rhs) {
        all.emplace_back(null_space_->is_two_sided ? "the part of b that no x can meet is taken out"
                                                   : "b is not projected, since the transpose has another null space");
    }
    return all;
}

#define INSTANTIATE(T) template class Driver<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
