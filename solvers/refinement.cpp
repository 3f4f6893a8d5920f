// The driver's last step: is x right? Where the residual leaves a doubt, it takes steps of iterative refinement,
//
//     r = b - A x in twice the precision,    A e = r by the usual loop,    x += e,
//
// and e is the error that x had. It is kept apart from x meanwhile, so it is not lost in the rounding of x.
#include <algorithm>
#include <cmath>

#include "core/algorithms.hpp"
#include "solvers/driver.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
void Driver<T>::check_errors(Job& job, std::span<Answer> answers) {
    for (std::size_t c = 0; c < answers.size(); ++c) {
        Answer& answer = answers[c];
        const Column& column = job.columns[c];
        const bool is_at_floor = is_setback(answer.status) && column.criterion.is_excused(answer.residual);
        answer.is_checked = column.takes_part() && column.load > 0 && !answer.no_solution &&
                            (answer.status == Status::converged || is_at_floor);
        if (!answer.is_checked) continue;
        const Conditioning conditioning{.contrast = error_norm_->contrast(),
                                        .dominance = system_.sizes.off_diagonal_weight,
                                        .iterations = answer.iterations,
                                        .reduces_smooth_error = chain_.settings().preconditioner.reduces_smooth_error};
        answer.check = ErrorCheck(column.criterion.error_tolerance(), conditioning);
    }
    const auto is_open = [](const Answer& answer) { return answer.check.is_open(); };
    if (!job.r && std::ranges::any_of(answers, is_open)) recompute(job);
    while (true) {
        for (int c = 0; c < int(answers.size()); ++c) {
            if (!is_open(answers[c])) continue;
            const Input<T> guess = job.guess ? job.guess.slice(c, 1) : Input<T>{};
            answers[c].check.assess(
                error_norm_->fit(device_, system_, c, job.b.slice(c, 1), job.x.slice(c, 1), guess, job.r.slice(c, 1)));
        }
        if (std::ranges::none_of(answers, is_open)) break;
        refine(job, answers);
    }
    for (std::size_t c = 0; c < answers.size(); ++c) {
        Answer& answer = answers[c];
        if (!answer.is_checked) continue;
        const StoppingCriterion& criterion = job.columns[c].criterion;
        const bool is_small = criterion.meets_plain_test(answer.residual) || criterion.may_yield_to_rounding();
        if (answer.check.has_passed() && is_small) {
            answer.status = Status::converged;
        } else if (answer.check.has_passed() || answer.status == Status::converged) {
            answer.status = Status::rounding_limit;
        }
    }
}

/// One step, for the columns whose checks are open.
template <class T>
void Driver<T>::refine(Job& job, std::span<Answer> answers) {
    const Shape shape = job.b.shape;
    const Vectors<T> defect = defect_.view;
    const Vectors<T> correction = correction_.view;
    residual_.recompute_exactly(device_, job.b, job.x, defect);
    for (int pass = 0; pass < 2 && null_space_ && null_space_->is_two_sided; ++pass)
        null_space_->remove_from(device_, defect);
    for (int c = 0; c < shape.columns; ++c) device_.fill_bytes(correction.column(c), 0, shape.rows * sizeof(T));

    Job step{defect, correction, job.monitor, job.observer, job.start};
    step.refined = job.x;
    step.weighing.divisor = error_norm_->row_weights(system_, shape.columns);
    const std::vector<Norms> before = recompute(step);
    const double root_of_rows = std::sqrt(double(system_.global_rows));
    unsigned taking_part = 0;
    for (int c = 0; c < shape.columns; ++c) {
        const Answer& answer = answers[c];
        Column& outer = job.columns[c];
        const Targets targets{.plain = greater(before[c].plain, outer.criterion.target()) / 2,
                              .weighted = answer.check.is_open() ? answer.check.fall() * before[c].weighted : 0,
                              .are_provisional = true};
        step.weighing.negligible.value[c] = targets.plain / (4 * root_of_rows);
        step.weighing.negligible_weighted.value[c] = 1e-4 * targets.weighted / root_of_rows;
        step.columns.push_back({.criterion = StoppingCriterion(rules_, before[c], targets, answer.iterations),
                                .load = outer.load,
                                .sits_out = !answer.check.is_open(),
                                .history = std::move(outer.history)});
        if (answer.check.is_open()) taking_part |= 1U << c;
    }
    start_afresh(step, before, taking_part);
    // The spectrum is estimated from the first run of a solve, which is the longest.
    for (Column& column : step.columns) column.beginning = has_run_ ? Beginning::restart : Beginning::first;
    iterate(step);
    job.is_out_of_time = job.is_out_of_time || step.is_out_of_time;

    for (int c = 0; c < shape.columns; ++c) {
        Answer& answer = answers[c];
        Column& column = step.columns[c];
        job.columns[c].history = std::move(column.history);
        if (column.sits_out) continue;
        const Norms after = keep_best(step, c);
        const double fall = after.weighted > 0 ? after.weighted / before[c].weighted : 0;
        answer.iterations = column.criterion.iterations();
        answer.status = column.failure ? column.failure->status : *column.criterion.verdict();
        answer.check.take_correction({.size = error_norm_->of(device_, c, correction.slice(c, 1)),
                                      .fall = fall,
                                      .is_complete = answer.status == Status::converged,
                                      .iterations = answer.iterations});
        const bool has_gained = answer.status == Status::converged || fall < 0.1;
        if (!has_gained || (answer.status != Status::converged && !is_setback(answer.status))) answer.check.give_up();
        // At the floor that rounding sets, any change of x may cost it a tolerance that it has just met.
        const StoppingCriterion& criterion = job.columns[c].criterion;
        const bool is_fragile =
            criterion.meets_plain_test(answer.residual) && 4 * answer.residual.rounding > criterion.target();
        if (has_gained && !(answer.check.has_passed() && is_fragile))
            add_to<T>(device_, job.x.slice(c, 1), correction.slice(c, 1));
    }
    const std::vector<Norms> residuals = recompute(job);
    for (int c = 0; c < shape.columns; ++c) {
        if (!step.columns[c].sits_out) answers[c].residual = residuals[c];
    }
}

#define INSTANTIATE(T)                                              \
    template void Driver<T>::check_errors(Job&, std::span<Answer>); \
    template void Driver<T>::refine(Job&, std::span<Answer>);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
