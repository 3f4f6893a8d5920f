#include "solvers/driver.hpp"

#include <algorithm>

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "solvers/diagnosis.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int most_shortfalls = 3;

/// Ends a set-up that the caller no longer waits for.
struct Interruption {};

/// A checkpoint must not outlast the call whose locals it refers to.
struct ClearOnExit {
    const std::function<void()>*& checkpoint;
    ~ClearOnExit() { checkpoint = nullptr; }
};

bool is_claimed(const Run& run) { return run.stop == goal_reached || run.stop == check_due; }

/// Whether a run in single precision suggests that it will not get there.
bool falls_short(const Run& run, const Norms& after) {
    return after.reducible > (is_claimed(run) ? greater(0.5 * run.norm, 2 * run.claimed) : 0.999 * run.norm);
}

template <class T>
std::optional<ErrorNorm<T>> error_norm_for(const Device& device, const SystemMatrix<T>& system,
                                           const StoppingRules& rules, bool has_null_space) {
    if (!rules.guarded || system.free_operator) return std::nullopt;
    return ErrorNorm<T>(device, system, has_null_space);
}

/// For vectors that most solves never touch, and that so cost the CPU no pages.
template <class T>
Block<T> unset_block(const Device& device, Shape shape) {
    const Array<T> memory = device.array<T>(stride_for(shape.rows) * shape.columns);
    return {memory, {memory.data(), shape, stride_for(shape.rows)}};
}

template <class T>
void clear_empty_rows(const Device& device, const RowSizes& sizes, T* b) {
    const double* size = sizes.of_row.data();
    device.for_each(sizes.of_row.size(), [=] KRYLITE_FN(Offset i) {
        if (size[i] == 0) b[i] = 0;
    });
}

}  // namespace

template <class T>
Driver<T>::Driver(const Device& device, const DeviceCsr<T>& a, const Options& options, Extras<T> extras)
    : device_(
          device.with_budget(memory_option.is(options, "none") ? SIZE_MAX : std::size_t(memory_option.real(options)))),
      system_(device, a, std::move(extras)),
      rules_(options),
      null_space_(NullSpace<T>::of(device, system_)),
      residual_(device, system_),
      error_norm_(error_norm_for(device, system_, rules_, null_space_ != nullptr)),
      chain_(device_, system_, options) {
    make_room(1);
    chain_.take_values();
}

template <class T>
void Driver<T>::update_values(const DeviceCsr<T>& a) {
    SystemMatrix<T> system(device_, a, system_.extras);
    std::unique_ptr<NullSpace<T>> null_space = NullSpace<T>::of(device_, system);
    Residual<T> residual(device_, system);
    residual.reserve(device_, best_.view.shape.columns);
    std::optional<ErrorNorm<T>> error_norm = error_norm_for(device_, system, rules_, null_space != nullptr);
    if (error_norm) error_norm->reserve(device_, best_.view.shape.columns);
    error_norm_ = std::move(error_norm);
    residual_ = std::move(residual);
    system_ = std::move(system);
    null_space_ = std::move(null_space);
    has_run_ = false;
    chain_.take_values();
}

template <class T>
void Driver<T>::make_room(int columns) {
    if (best_.view && best_.view.shape.columns == columns) return;
    residual_.reserve(device_, columns);
    if (rules_.projects_rhs) projected_b_ = device_.block<T>({system_.a.rows, columns});
    if (error_norm_) {
        error_norm_->reserve(device_, columns);
        for (Block<T>* vector : {&guess_, &defect_, &correction_})
            *vector = unset_block<T>(device_, {system_.a.rows, columns});
    }
    best_ = device_.block<T>({system_.a.rows, columns});
}

template <class T>
std::vector<Result> Driver<T>::solve(Input<T> b, Vectors<T> x, const Monitor& monitor, const Observer<T>& observer,
                                     Clock::time_point start) {
    has_run_ = false;
    waiver_.reset();
    agree(device_.ranks, [&] {
        make_room(b.shape.columns);
        chain_.prepare(b.shape.columns);
        iterate_ = observer ? device_.block<T>(b.shape) : Block<T>{};
    });
    Job job{b, x, monitor, observer, start};
    std::vector<Answer> answers = begin(job);
    iterate(job);
    salvage(job);
    for (int c = 0; c < b.shape.columns; ++c) {
        const Column& column = job.columns[c];
        answers[c].status = column.failure ? column.failure->status : *column.criterion.verdict();
        answers[c].iterations = column.criterion.iterations();
        answers[c].residual = keep_best(job, c);
    }
    if (error_norm_) check_errors(job, answers);
    if (std::ranges::any_of(answers, [](const Answer& answer) { return answer.no_solution.has_value(); })) {
        const std::vector<Norms> whole = residual_.recompute(device_, b, x, chain_.prepare(b.shape.columns));
        for (int c = 0; c < b.shape.columns; ++c) {
            if (answers[c].no_solution) answers[c].residual = whole[c];
        }
    }
    std::vector<Result> results;
    results.reserve(b.shape.columns);
    for (int c = 0; c < b.shape.columns; ++c) results.push_back(conclude(job, c, answers[c]));
    chain_.record_solve(std::ranges::max(results, {}, &Result::iterations).iterations);
    return results;
}

template <class T>
void Driver<T>::iterate(Job& job) {
    while (std::ranges::any_of(job.columns, &Column::is_open)) {
        run_once(job);
        change_means(job);
    }
}

/// The part of x in the null space goes first, so that the verdict is on the x that comes back.
template <class T>
std::vector<Norms> Driver<T>::recompute(Job& job) {
    job.r = chain_.prepare(job.b.shape.columns);
    if (null_space_) null_space_->remove_from(device_, job.x);
    std::vector<Norms> norms = residual_.recompute(device_, job.b, job.x, job.r, job.weighing);
    // Where rounding in A x may be as large as the tolerance, the verdict must not rest on that product.
    bool is_blurred = false;
    for (std::size_t c = 0; c < norms.size() && error_norm_ && !job.refined; ++c) {
        const StoppingCriterion& criterion = job.columns[c].criterion;
        const bool is_near_floor = is_finite(norms[c].rounding) && 4 * norms[c].rounding > criterion.target();
        is_blurred = is_blurred || is_near_floor || criterion.has_stalled();
    }
    if (is_blurred) norms = residual_.recompute_exactly(device_, job.b, job.x, job.r);
    if (null_space_ && null_space_->is_two_sided) null_space_->remove_from(device_, job.r);
    return norms;
}

/// Where there is no solution, the solve goes on with the rest of b, and so finds the x of least squares.
template <class T>
void Driver<T>::take_out_what_cannot_be_met(Job& job, std::span<Answer> answers, std::span<const Norms> given) {
    const Input<T> b = job.b;
    const bool knows_range = null_space_ && null_space_->is_two_sided;
    for (int c = 0; c < b.shape.columns; ++c) {
        Answer& answer = answers[c];
        const double unmet = knows_range ? null_space_->norm_in(device_, b.slice(c, 1)) : 0;
        const bool is_unmet = unmet > targets_for(rules_, given[c]).plain;
        // A load that was rounded as coarsely as its matrix is as well balanced as it can be.
        const bool is_rounding = is_unmet && (unmet <= 10 * null_space_->imbalance * given[c].plain ||
                                              null_space_->has_row_sums(device_, b.column(c)));
        answer.inconsistency = unmet > 0 ? unmet / given[c].plain : 0;
        if (is_unmet && !is_rounding && !rules_.projects_rhs)
            answer.no_solution =
                inconsistency_failure(answer.inconsistency, null_space_->dimension(), null_space_->is_given);
        const bool projects = is_unmet || (knows_range && rules_.projects_rhs);
        const bool tolerates_empty_rows =
            projects ? rules_.projects_rhs : given[c].plain <= targets_for(rules_, given[c]).plain;
        const std::optional<Failure> empty =
            tolerates_empty_rows ? std::nullopt
                                 : find_loaded_empty_row(device_, system_.sizes, b.column(c), system_.first_row);
        if (empty) answer.no_solution = empty;
        if (!projects && !empty) continue;

        if (!projected_b_.view || projected_b_.view.shape.columns != b.shape.columns)
            agree(device_.ranks, [&] { projected_b_ = device_.block<T>(b.shape); });
        const Vectors<T> rest = projected_b_.view;
        if (job.b.data != rest.data) device_.copy(rest, b);
        job.b = rest;
        if (empty) clear_empty_rows(device_, system_.sizes, rest.column(c));
        // The rounding errors of one pass can outweigh a small remainder.
        for (int pass = 0; pass < 2 && projects; ++pass) null_space_->remove_from(device_, rest.slice(c, 1));
        const bool is_all_gone =
            residual_.norms_of(device_, rest.slice(c, 1)).front().plain <= 8 * epsilon<T> * given[c].plain;
        if (is_all_gone) device_.fill_bytes(rest.column(c), 0, system_.a.rows * sizeof(T));
    }
}

template <class T>
std::vector<typename Driver<T>::Answer> Driver<T>::begin(Job& job) {
    const int count = job.b.shape.columns;
    std::vector<Answer> answers(count);
    std::vector<Norms> loads = residual_.norms_of(device_, job.b);
    for (int c = 0; c < count; ++c) {
        if (!is_finite(loads[c].plain)) throw bad_input("the right-hand side is not finite (NaN or infinity)");
        answers[c].given_load = loads[c].plain;
    }
    const T* given = job.b.data;
    take_out_what_cannot_be_met(job, answers, loads);
    if (job.b.data != given) loads = residual_.norms_of(device_, job.b);
    for (int c = 0; c < count; ++c) {
        if (loads[c].plain == 0) device_.fill_bytes(job.x.column(c), 0, system_.a.rows * sizeof(T));
        job.columns.push_back({StoppingCriterion(rules_, loads[c], targets_for(rules_, loads[c]))});
    }
    const std::vector<Norms> residuals = recompute(job);
    bool has_guess = false;
    for (int c = 0; c < count; ++c) {
        if (!is_finite(residuals[c].plain + residuals[c].rounding))
            throw bad_input("the initial guess, or A times it, is not finite");
        job.columns[c].history = {loads[c].plain > 0 ? residuals[c].plain / loads[c].plain : 0};
        has_guess = has_guess || residuals[c].rounding > 0;
    }
    if (has_guess && error_norm_) {
        device_.copy(guess_.view, job.x);
        job.guess = guess_.view;
    }
    start_afresh(job, residuals, ~0U);
    return answers;
}

/// `columns` has a bit for each that begins anew, with the present means.
template <class T>
void Driver<T>::start_afresh(Job& job, std::span<const Norms> residuals, unsigned columns) {
    for (std::size_t c = 0; c < residuals.size(); ++c) {
        if ((columns >> c & 1) == 0) continue;
        Column& column = job.columns[c];
        column.criterion.review(residuals[c], running, 0);
        column.beginning = Beginning::first;
        column.pace = {residuals[c].reducible, column.criterion.goal(), chain_.patience()};
        column.lags = false;
        column.shortfalls = 0;
        if (column.is_open()) column.failure = chain_.failure();
    }
}

/// Told of each step. False only if the caller wants no more.
template <class T>
bool Driver<T>::may_go_on(Job& job, int column, double residual) {
    Column& own = job.columns[column];
    own.history.push_back(is_finite(residual) ? residual / own.load : own.history.back());
    if (job.observer) {
        const Vectors<T> iterate = iterate_.view.slice(column, 1);
        if (job.refined) add_to<T>(device_, iterate, job.refined->slice(column, 1));
        job.observer(column, int(own.history.size()) - 1, {iterate.data, std::size_t(iterate.shape.rows)});
    }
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
    const int reserved = chain_.may_go_double() && rules_.max_iterations >= 2000 ? rules_.max_iterations / 2 : 0;
    std::vector<Run> runs(job.columns.size());
    for (int c = 0; c < int(runs.size()); ++c) {
        if (!job.columns[c].is_open()) continue;
        const StoppingCriterion& criterion = job.columns[c].criterion;
        runs[c] = {criterion.latest().reducible, criterion.goal(), greater(1, criterion.iterations_left() - reserved),
                   job.columns[c].beginning};
        if (criterion.latest_is_best()) device_.copy(best_.view.slice(c, 1), job.x.slice(c, 1));
    }
    bool goes_on = true;
    chain_.inner_solver()->correct(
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
        const bool is_close = chain_.is_in_single() && is_claimed(run) && residuals[c].reducible < 2 * run.claimed;
        column.criterion.review(residuals[c], is_claimed(run) && !is_close ? goal_reached : run.stop, run.steps);
        column.beginning = is_close ? Beginning::resume : Beginning::restart;
        if (run.stop == goal_reached)
            column.pace = {residuals[c].reducible, column.criterion.goal(), chain_.patience()};
        if (!chain_.may_go_double()) continue;
        column.shortfalls = falls_short(run, residuals[c]) ? column.shortfalls + 1 : 0;
        column.lags =
            column.lags || column.shortfalls >= most_shortfalls || column.criterion.iterations_left() <= reserved;
    }
}

/// Why the present means should be given up for this column's sake.
template <class T>
std::optional<Setback> Driver<T>::complaint_of(const Job& job, int column) {
    const Column& own = job.columns[column];
    const StoppingCriterion& criterion = own.criterion;
    if (!own.takes_part() || !(is_setback(criterion.verdict()) || (own.is_open() && own.lags))) return std::nullopt;
    // No method gets below what rounding x alone leaves, and on a large system the next try would be costly.
    // Far from a solution, though, a huge x may be the fault of these means.
    if (criterion.verdict() == Status::rounding_limit && !chain_.may_go_double() && system_.global_nonzeros > 100'000 &&
        !job.refined && criterion.is_near() && criterion.latest().plain < 10 * criterion.latest().rounding) {
        return std::nullopt;
    }
    const Setback::Kind kind = !criterion.verdict()                          ? Setback::Kind::too_slow
                               : criterion.verdict() == Status::not_definite ? Setback::Kind::indefinite
                                                                             : Setback::Kind::stalled;
    return Setback{kind,
                   fmt::format("{} after {} iterations in all, at a relative residual of {:.1e}",
                               criterion.verdict() ? setback_text(*criterion.verdict()) : "was too slow",
                               criterion.iterations(), criterion.best().plain / own.load),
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
    system_.checkpoint = device_.ranks == nullptr ? &listen : nullptr;
    const ClearOnExit listening{system_.checkpoint};
    try {
        return chain_.move_on(setback);
    } catch (const Interruption&) {
        for (Column& each : job.columns) {
            if (each.is_open() || is_setback(each.criterion.verdict())) each.criterion.cancel();
        }
        job.r = {};
        return false;
    }
}

template <class T>
void Driver<T>::change_means(Job& job) {
    std::optional<Setback> setback;
    int complainer = -1;
    while (!setback && ++complainer < int(job.columns.size())) setback = complaint_of(job, complainer);
    if (!setback) return;
    const bool minimizes_error = chain_.settings().method.minimizes_error;
    if (!move_on(job, *setback, complainer)) {
        for (Column& column : job.columns) column.lags = false, column.pace = {};
        return;
    }
    unsigned reopened = 0;
    for (int c = 0; c < int(job.columns.size()); ++c) {
        const Column& column = job.columns[c];
        if (!column.takes_part() || !(column.is_open() || is_setback(column.criterion.verdict()))) continue;
        reopened |= 1U << c;
        const bool keeps_latest = column.criterion.latest_is_best() ||
                                  (minimizes_error && column.is_open() &&
                                   column.criterion.latest().plain < 1e3 * column.criterion.best().plain);
        if (!keeps_latest) device_.copy(job.x.slice(c, 1), best_.view.slice(c, 1));
    }
    start_afresh(job, recompute(job), reopened);
}

/// Where there is no solution, a long run ends with a huge x, and the good iterates on its way are lost. One more step
/// from the best that is known wins most of that back, since by now the preconditioner is the strongest.
template <class T>
void Driver<T>::salvage(Job& job) {
    std::vector<Run> runs(job.columns.size());
    for (int c = 0; c < int(runs.size()) && chain_.inner_solver(); ++c) {
        const StoppingCriterion& criterion = job.columns[c].criterion;
        if (!is_setback(criterion.verdict()) || criterion.is_near() || criterion.iterations_left() <= 0) continue;
        runs[c] = {.norm = keep_best(job, c).reducible,
                   .goal = criterion.target(),
                   .step_limit = 1,
                   .beginning = Beginning::restart};
        device_.copy(best_.view.slice(c, 1), job.x.slice(c, 1));
    }
    if (std::ranges::count(runs, 1, &Run::step_limit) == 0) return;
    recompute(job);
    const Watcher watcher = [&](int c, double residual) { return may_go_on(job, c, residual); };
    chain_.inner_solver()->correct(job.x, runs, watcher, iterate_.view);
    const std::vector<Norms> residuals = recompute(job);
    for (std::size_t c = 0; c < runs.size(); ++c) {
        if (runs[c].step_limit > 0) job.columns[c].criterion.review_afterwards(residuals[c], runs[c].steps);
    }
}

/// Leaves the column's best iterate in x, and returns the norms of its residual.
template <class T>
Norms Driver<T>::keep_best(Job& job, int column) {
    const StoppingCriterion& criterion = job.columns[column].criterion;
    const bool was_cut_short =
        criterion.verdict() == Status::iteration_limit || criterion.verdict() == Status::cancelled;
    const bool has_least_error = was_cut_short && chain_.inner_solver() && chain_.settings().method.minimizes_error &&
                                 (system_.is_hermitian(device_) || !system_.asymmetry(device_, harmless_asymmetry));
    if (criterion.latest_is_best() || criterion.verdict() == Status::converged || has_least_error)
        return criterion.latest();
    device_.copy(job.x.slice(column, 1), best_.view.slice(column, 1));
    job.r = {};
    return criterion.best();
}

template <class T>
Result Driver<T>::conclude(Job& job, int column, const Answer& answer) {
    Column& own = job.columns[column];
    const bool meets_plain_test = own.criterion.meets_plain_test(answer.residual);
    const double load = answer.no_solution ? answer.given_load : own.load;
    Result result{.status = answer.status,
                  .message = {},
                  .iterations = answer.iterations,
                  .relative_residual = answer.residual.plain > 0 ? answer.residual.plain / load : 0,
                  .history = std::move(own.history),
                  .inconsistency = answer.inconsistency,
                  .estimated_error = load == 0 ? 0 : answer.check.estimate()};
    if (result.status == Status::cancelled && job.is_out_of_time) result.status = Status::time_limit;
    std::optional<Failure> failure = answer.no_solution ? answer.no_solution : own.failure;
    if (!failure && result.status != Status::converged) {
        const bool is_in_doubt = answer.is_checked && !answer.check.has_passed();
        const Ending ending{.status = result.status,
                            .iterations = result.iterations,
                            .residual = answer.residual,
                            .b = own.criterion.b(),
                            .meets_plain_test = meets_plain_test,
                            .error = is_in_doubt ? std::optional(result.estimated_error) : std::nullopt};
        failure = diagnose(device_, system_, chain_.settings(), ending, null_space_ && !null_space_->is_two_sided);
    }
    if (failure) {
        result.status = failure->status;
        result.message = failure->message();
    } else if (!meets_plain_test) {
        waiver_ = fmt::format("rounding keeps the relative residual at {:.1e}, but x is right to about {:.0e}",
                              result.relative_residual, result.estimated_error);
    }
    return result;
}

template <class T>
Options::Values Driver<T>::choices() const {
    Options::Values chosen = chain_.choices();
    chosen.merge(rules_.choices(waiver_.has_value()));
    chosen.emplace("device", device_.name());
    return chosen;
}

template <class T>
std::vector<std::string> Driver<T>::notes() const {
    std::vector<std::string> all = chain_.notes();
    if (waiver_) all.push_back(*waiver_);
    if (!null_space_ && rules_.projects_rhs)
        all.emplace_back("solver.project_rhs takes nothing out of b, since no null space was found or given");
    if (!null_space_) return all;
    if (null_space_->imbalance > 0) {
        all.push_back(fmt::format("row sums of up to {:.0e} of their rows are taken for rounding, and off the diagonal",
                                  null_space_->imbalance));
    }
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
