#include "solvers/driver.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "solvers/diagnosis.hpp"
#include "solvers/part_tree.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
Driver<T>::Driver(const Device& device, SystemMatrix<T> matrix, UserData<T> data, const Options& options,
                  std::unique_ptr<Fallback<T>> fallback)
    : device_(memory_option.is(options, "none") ? device
                                                : device.with_budget(std::size_t(memory_option.real(options)))),
      options_(options),
      rules_(options),
      system_(device, std::move(matrix), std::move(data), rules_.guarded),
      loop_(device_, system_, std::move(fallback)) {
    reserve(1, false);
    if (!loop_.fallback) {
        loop_.slot.replace(
            {.options = options,
             .method_type = *method_option.choice<MethodType>(solver_scope(options)),
             .preconditioner_type = *type_option.choice<PreconditionerType>(preconditioner_scope(options)),
             .in_single = precision_of(options) != Precision::in_double});
    }
    loop_.set_up();
}

template <class T>
void Driver<T>::update_values(SystemMatrix<T> matrix) {
    // Values may be refused, so nothing is replaced until they have all been looked at.
    LinearSystem<T> renewed(device_, std::move(matrix), system_.data, rules_.guarded);
    renewed.reserve(device_, columns_);
    system_ = std::move(renewed);
    loop_.set_up();
}

template <class T>
void Driver<T>::reserve(int columns, bool has_observer) {
    loop_.reserve(columns, has_observer);
    if (columns == columns_) return;
    const Shape shape{system_.matrix.a.rows, columns};
    columns_ = 0;
    system_.reserve(device_, columns);
    if (system_.error_norm) refinement_.reserve(device_, shape);
    if (rules_.projects_rhs) projected_b_ = device_.block<T>(shape);
    columns_ = columns;
}

template <class T>
std::vector<Result> Driver<T>::solve(Input<T> b, Vectors<T> x, const Monitor& monitor, const Observer<T>& observer,
                                     std::chrono::steady_clock::time_point start) {
    const int columns = b.shape.columns;
    loop_.has_run = false;
    waiver_.reset();
    agree(device_.ranks, [&] {
        reserve(columns, bool(observer));
        // An earlier set-up may have ended in an error, or been cancelled.
        if (loop_.slot.get() == nullptr && !loop_.slot.failure()) loop_.set_up();
        loop_.slot.prepare(columns);
    });

    const RightHandSide<T> rhs = part_to_meet(device_, system_, rules_, b, projected_b_);
    Caller<T> caller{monitor, observer, start, rules_.max_seconds};
    Job<T> job{.caller = caller, .b = rhs.b, .x = x};
    begin(job, rhs.loads);
    loop_.iterate(job);
    loop_.salvage(job);

    std::vector<Answer> answers;
    answers.reserve(columns);
    for (int c = 0; c < columns; ++c) answers.push_back(answer_for(job, c, rhs.loads[c]));
    if (system_.error_norm) refinement_.check(loop_, job, answers, rules_);

    std::vector<Result> results;
    for (int c = 0; c < columns; ++c) {
        // The least-squares solution is judged by the b that the caller gave.
        if (rhs.loads[c].no_solution)
            answers[c].residual = system_.residual.recompute(device_, b, x, loop_.slot.prepare(columns))[c];
        results.push_back(result_for(job, c, rhs.loads[c], answers[c]));
    }
    loop_.slot.record_solve(std::ranges::max(results, {}, &Result::iterations).iterations);
    return results;
}

/// Judges the guess.
template <class T>
void Driver<T>::begin(Job<T>& job, std::span<const Load> loads) {
    for (int c = 0; c < int(loads.size()); ++c) {
        const Norms& load = loads[c].to_meet;
        if (load.plain == 0) device_.fill_bytes(job.x.column(c), 0, job.x.shape.rows * sizeof(T));
        job.columns.push_back({StoppingCriterion(rules_, load, targets_for(rules_, load))});
    }
    const std::vector<Norms> residuals = loop_.recompute(job);
    bool is_guess_zero = true;
    for (int c = 0; c < int(loads.size()); ++c) {
        // The norm of the rounding takes in every entry of x, even one that no equation uses.
        const Norms& residual = residuals[c];
        if (!is_finite(residual.plain + residual.rounding))
            throw bad_input("the initial guess, or A times it, is not finite");
        is_guess_zero = is_guess_zero && residual.rounding == 0;
        Column& column = job.columns[c];
        column.history = {column.load > 0 ? residual.plain / column.load : 0};
        loop_.open(job, c, residual);
    }
    if (system_.error_norm)
        refinement_.remember_guess(device_, is_guess_zero ? std::nullopt : std::optional<Input<T>>(job.x));
}

template <class T>
Answer Driver<T>::answer_for(Job<T>& job, int column, const Load& load) {
    const Column& own = job.columns[column];
    const Norms residual = loop_.settle(job, column);
    const bool is_at_floor = is_setback(own.status()) && own.criterion.is_excused(residual);
    const bool may_be_right =
        own.takes_part() && !load.no_solution && (own.status() == Status::converged || is_at_floor);
    return {.status = own.status(),
            .iterations = own.criterion.iterations(),
            .residual = residual,
            .is_checked = system_.error_norm && may_be_right && own.load > 0};
}

template <class T>
Result Driver<T>::result_for(Job<T>& job, int column, const Load& load, const Answer& answer) {
    Column& own = job.columns[column];
    const double norm_of_b = load.no_solution ? load.given.plain : own.load;
    const bool is_out_of_time = answer.status == Status::cancelled && job.caller.is_out_of_time;
    Result result{.status = is_out_of_time ? Status::time_limit : answer.status,
                  .message = {},
                  .iterations = answer.iterations,
                  .relative_residual = answer.residual.plain > 0 ? answer.residual.plain / norm_of_b : 0,
                  .history = std::move(own.history),
                  .inconsistency = load.inconsistency,
                  .estimated_error = norm_of_b == 0 ? 0 : answer.check.estimate()};

    const bool meets_plain_test = own.criterion.meets_plain_test(answer.residual);
    std::optional<Failure> failure = load.no_solution ? load.no_solution : own.failure;
    if (!failure && result.status != Status::converged) {
        const bool is_in_doubt = answer.is_checked && !answer.check.has_passed();
        const Ending ending{.status = result.status,
                            .iterations = result.iterations,
                            .residual = answer.residual,
                            .b = own.criterion.b(),
                            .meets_plain_test = meets_plain_test,
                            .error = is_in_doubt ? std::optional(result.estimated_error) : std::nullopt};
        failure = diagnose(device_, system_, loop_.slot.settings(), ending);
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
std::optional<Spectrum> Driver<T>::spectrum() const {
    return loop_.slot.get() != nullptr && loop_.has_run ? loop_.slot.get()->spectrum() : std::nullopt;
}

template <class T>
Options::Values Driver<T>::choices() const {
    Options::Values chosen = rules_.choices(waiver_.has_value());
    chosen.emplace("device", device_.name());
    const InnerSettings& settings = loop_.slot.settings();
    chosen.emplace(solver_scope(options_).key(method_option.key), method_option.word_for(settings.method_type));
    chosen.emplace(preconditioner_scope(options_).key(type_option.key),
                   type_option.word_for(settings.preconditioner_type));
    const auto add = [&](const Options::Values& more) { chosen.insert(more.begin(), more.end()); };
    if (const InnerSolver<T>* inner = loop_.slot.get()) {
        add(inner->storage.choices);
        add(inner->log.choices);
    }
    if (loop_.fallback) add(loop_.fallback->choices);
    return chosen;
}

template <class T>
std::vector<std::string> Driver<T>::notes() const {
    std::vector<std::string> all;
    const auto add = [&](const std::vector<std::string>& more) { all.insert(all.end(), more.begin(), more.end()); };
    if (loop_.fallback) add(loop_.fallback->notes);
    if (const InnerSolver<T>* inner = loop_.slot.get()) {
        add(inner->storage.notes);
        add(inner->log.notes);
        add(notes_on_unread_keys(options_, system_.data.tables, {loop_.slot.settings(), inner->storage, inner->log}));
    }
    if (waiver_) all.push_back(*waiver_);
    if (system_.null_space) {
        add(system_.null_space->notes(rules_.projects_rhs));
    } else if (rules_.projects_rhs) {
        all.emplace_back("solver.project_rhs takes nothing out of b, since no null space was found or given");
    }
    return all;
}

template <class T>
std::string Driver<T>::tree() const {
    const InnerSolver<T>* inner = loop_.slot.get();
    return inner != nullptr ? tree_of({loop_.slot.settings(), inner->storage, inner->log}) : "";
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(Driver)

}  // namespace krylite::KRYLITE_DEVICE
