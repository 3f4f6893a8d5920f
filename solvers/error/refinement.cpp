#include "solvers/error/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
void Refinement<T>::reserve(const Device& device, Shape shape) {
    // They are not cleared. Most solves never touch them, and they then cost the CPU no pages.
    for (Block<T>* vector : {&guess_, &defect_, &correction_}) {
        vector->memory = device.array<T>(stride_for(shape.rows) * shape.columns);
        vector->view = {vector->memory.data(), shape, stride_for(shape.rows)};
    }
}

template <class T>
void Refinement<T>::remember_guess(const Device& device, std::optional<Input<T>> guess) {
    has_guess_ = guess.has_value();
    if (guess) device.copy(guess_.view, *guess);
}

template <class T>
void Refinement<T>::check(OuterLoop<T>& loop, Job<T>& job, std::span<Answer> answers, const StoppingRules& rules) {
    const SystemMatrix<T>& matrix = loop.system.matrix;
    ErrorNorm<T>& norm = *loop.system.error_norm;
    for (std::size_t c = 0; c < answers.size(); ++c) {
        if (!answers[c].is_checked) continue;
        const Conditioning conditioning{
            .contrast = norm.contrast(),
            .dominance = matrix.sizes.off_diagonal_weight,
            .iterations = answers[c].iterations,
            .reduces_smooth_error = loop.slot.settings().preconditioner.reduces_smooth_error};
        answers[c].check = ErrorCheck(job.columns[c].criterion.error_tolerance(), conditioning);
    }

    const auto is_open = [](const Answer& answer) { return answer.check.is_open(); };
    if (!job.r && std::ranges::any_of(answers, is_open)) loop.recompute(job);
    while (true) {
        for (int c = 0; c < int(answers.size()); ++c) {
            if (!is_open(answers[c])) continue;
            const Input<T> guess = has_guess_ ? guess_.view.slice(c, 1) : Vectors<T>{};
            answers[c].check.assess(
                norm.fit(loop.device, matrix, c, job.b.slice(c, 1), job.x.slice(c, 1), guess, job.r.slice(c, 1)));
        }
        if (std::ranges::none_of(answers, is_open)) break;
        refine(loop, job, answers, rules);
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
void Refinement<T>::refine(OuterLoop<T>& loop, Job<T>& job, std::span<Answer> answers, const StoppingRules& rules) {
    const Device& device = loop.device;
    LinearSystem<T>& system = loop.system;
    const Shape shape = job.b.shape;
    const Vectors<T> correction = correction_.view;
    system.residual.recompute_exactly(device, job.b, job.x, defect_.view);
    for (int pass = 0; pass < 2 && system.knows_range(); ++pass) system.null_space->remove_from(device, defect_.view);
    device.fill_bytes(correction.data, 0, correction_.memory.bytes());

    Job<T> step{.caller = job.caller, .b = defect_.view, .x = correction, .refined = job.x};
    step.weighing.divisor = system.error_norm->row_weights(system.matrix, shape.columns);
    const std::vector<Norms> before = loop.recompute(step);
    const double root_of_rows = std::sqrt(double(system.matrix.global_rows()));
    for (int c = 0; c < shape.columns; ++c) {
        const ErrorCheck& check = answers[c].check;
        Column& outer = job.columns[c];
        const Targets targets{.plain = greater(before[c].plain, outer.criterion.target()) / 2,
                              .weighted = check.is_open() ? check.fall() * before[c].weighted : 0,
                              .are_provisional = true};
        step.weighing.negligible.value[c] = targets.plain / (4 * root_of_rows);
        step.weighing.negligible_weighted.value[c] = 1e-4 * targets.weighted / root_of_rows;
        step.columns.push_back({.criterion = StoppingCriterion(rules, before[c], targets, answers[c].iterations),
                                .load = outer.load,
                                .sits_out = !check.is_open(),
                                .history = std::move(outer.history)});
        if (check.is_open()) loop.open(step, c, before[c]);
        // The spectrum is estimated from the first run of a solve, which is the longest.
        if (loop.has_run) step.columns[c].beginning = Beginning::restart;
    }
    loop.iterate(step);

    for (int c = 0; c < shape.columns; ++c) {
        Answer& answer = answers[c];
        Column& column = step.columns[c];
        job.columns[c].history = std::move(column.history);
        if (column.sits_out) continue;
        const Norms after = loop.settle(step, c);
        const double fall = after.weighted > 0 ? after.weighted / before[c].weighted : 0;
        answer.iterations = column.criterion.iterations();
        answer.status = column.status();
        const bool is_complete = answer.status == Status::converged;
        answer.check.take_correction({.size = system.error_norm->of(device, c, correction.slice(c, 1)),
                                      .fall = fall,
                                      .is_complete = is_complete,
                                      .iterations = answer.iterations});
        const bool has_gained = is_complete || fall < 0.1;
        const bool was_cut_short = !is_complete && !is_setback(answer.status);
        if (!has_gained || was_cut_short) answer.check.give_up();
        // At the floor that rounding sets, any change of x may cost it a tolerance that it has just met.
        const StoppingCriterion& criterion = job.columns[c].criterion;
        const bool is_fragile = criterion.meets_plain_test(answer.residual) && criterion.is_near_floor(answer.residual);
        if (has_gained && !(answer.check.has_passed() && is_fragile))
            add_to<T>(device, job.x.slice(c, 1), correction.slice(c, 1));
    }
    const std::vector<Norms> residuals = loop.recompute(job);
    for (int c = 0; c < shape.columns; ++c) {
        if (!step.columns[c].sits_out) answers[c].residual = residuals[c];
    }
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(Refinement)

}  // namespace krylite::KRYLITE_DEVICE
