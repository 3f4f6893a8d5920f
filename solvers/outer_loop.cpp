#include "solvers/outer_loop.hpp"

#include <algorithm>

#include "core/algorithms.hpp"
#include "solvers/diagnosis.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
void OuterLoop<T>::set_up() {
    has_run = false;
    if (fallback) return fallback->set_up(system, slot);
    slot.set_up();
}

template <class T>
void OuterLoop<T>::reserve(int columns, bool has_observer) {
    const Shape shape{system.matrix.a.rows, columns};
    if (!best_.view || best_.view.shape.columns != columns) best_ = device.block<T>(shape);
    iterate_ = has_observer ? device.block<T>(shape) : Block<T>{};
}

template <class T>
std::vector<Norms> OuterLoop<T>::recompute(Job<T>& job) {
    job.r = slot.prepare(job.b.shape.columns);
    // The part of x in the null space goes first, so that the verdict is on the x that comes back.
    if (system.null_space) system.null_space->remove_from(device, job.x);
    std::vector<Norms> norms = system.residual.recompute(device, job.b, job.x, job.r, job.weighing);

    bool is_blurred = false;
    for (std::size_t c = 0; c < job.columns.size(); ++c)
        is_blurred = is_blurred || job.columns[c].criterion.distrusts(norms[c]);
    if (is_blurred && system.error_norm) norms = system.residual.recompute_exactly(device, job.b, job.x, job.r);

    if (system.knows_range()) system.null_space->remove_from(device, job.r);
    return norms;
}

template <class T>
void OuterLoop<T>::open(Job<T>& job, int column, const Norms& residual) {
    Column& own = job.columns[column];
    own.criterion.review(residual, running, 0);
    own.beginning = Beginning::first;
    if (own.is_open()) own.failure = slot.failure();
    if (fallback) fallback->watch(column, own.criterion);
}

template <class T>
void OuterLoop<T>::iterate(Job<T>& job) {
    while (std::ranges::any_of(job.columns, &Column::is_open)) {
        const int kept = fallback ? fallback->iterations_to_keep() : 0;
        std::vector<Run> runs(job.columns.size());
        for (int c = 0; c < int(runs.size()); ++c) {
            const Column& column = job.columns[c];
            if (!column.is_open()) continue;
            runs[c] = {.norm = column.criterion.latest().reducible,
                       .goal = column.criterion.goal(),
                       .step_limit = greater(1, column.criterion.iterations_left() - kept),
                       .beginning = column.beginning};
            if (column.criterion.latest_is_best()) device.copy(best_.view.slice(c, 1), job.x.slice(c, 1));
        }
        run(job, runs);
        const std::vector<Norms> residuals = recompute(job);
        for (std::size_t c = 0; c < runs.size(); ++c) {
            if (runs[c].step_limit > 0) review(job.columns[c], runs[c], residuals[c]);
        }
        if (fallback) fallback->review(*this, job, runs);
    }
}

template <class T>
void OuterLoop<T>::run(Job<T>& job, std::span<Run> runs) {
    bool is_wanted = true;
    const Watcher watcher = [&](int column, double residual) {
        is_wanted = tell_caller(job, column, residual) && is_wanted;
        const bool keeps_up = !fallback || fallback->keeps_up(column, residual);
        return is_wanted && keeps_up;
    };
    slot.get()->correct(job.x, runs, watcher, iterate_.view);
    has_run = true;
    // Only the caller can cancel a solve. The fallback merely ends the run.
    for (Run& each : runs) {
        if (each.stop == interrupted && is_wanted) each.stop = out_of_steps;
    }
}

template <class T>
void OuterLoop<T>::review(Column& column, const Run& run, const Norms& residual) const {
    // In single precision a run stops often to be checked. If the check bears it out, it may keep its direction.
    const bool is_borne_out =
        slot.settings().in_single && run.claims_progress() && residual.reducible < 2 * run.claimed;
    const bool claimed_too_much = run.claims_progress() && !is_borne_out;
    column.criterion.review(residual, claimed_too_much ? goal_reached : run.stop, run.steps);
    column.beginning = is_borne_out ? Beginning::resume : Beginning::restart;
}

/// After each step. False if the caller wants no more.
template <class T>
bool OuterLoop<T>::tell_caller(Job<T>& job, int column, double residual) {
    Caller<T>& caller = job.caller;
    Column& own = job.columns[column];
    own.history.push_back(is_finite(residual) ? residual / own.load : own.history.back());
    if (caller.observer) {
        const Vectors<T> iterate = iterate_.view.slice(column, 1);
        if (job.refined) add_to<T>(device, iterate, job.refined->slice(column, 1));
        caller.observer(column, int(own.history.size()) - 1, {iterate.data, std::size_t(iterate.shape.rows)});
    }
    if (device.ranks == nullptr) return caller.wants_more_of(own);
    // All ranks must stop at the same step, and asking them costs a message, so they are asked at every fourth.
    caller.wants_to_stop = !caller.wants_more_of(own) || caller.wants_to_stop;
    if (own.history.size() % 4 != 0 || !on_any(device.ranks, caller.wants_to_stop)) return true;
    caller.is_out_of_time = on_any(device.ranks, caller.is_out_of_time);
    return false;
}

// Where there is no solution, a long run ends with a huge x, and the good iterates on its way are lost. One step from
// the best that is known wins most of that back, since by now the preconditioner is the strongest.
template <class T>
void OuterLoop<T>::salvage(Job<T>& job) {
    std::vector<Run> runs(job.columns.size());
    for (int c = 0; c < int(runs.size()) && slot.get() != nullptr; ++c) {
        const StoppingCriterion& criterion = job.columns[c].criterion;
        if (!is_setback(criterion.verdict()) || criterion.is_near() || criterion.iterations_left() <= 0) continue;
        runs[c] = {.norm = settle(job, c).reducible,
                   .goal = criterion.target(),
                   .step_limit = 1,
                   .beginning = Beginning::restart};
        device.copy(best_.view.slice(c, 1), job.x.slice(c, 1));
    }
    if (std::ranges::count(runs, 1, &Run::step_limit) == 0) return;
    recompute(job);
    run(job, runs);
    const std::vector<Norms> residuals = recompute(job);
    for (std::size_t c = 0; c < runs.size(); ++c) {
        if (runs[c].step_limit > 0) job.columns[c].criterion.review_afterwards(residuals[c], runs[c].steps);
    }
}

template <class T>
void OuterLoop<T>::restore_best(Job<T>& job, int column) {
    device.copy(job.x.slice(column, 1), best_.view.slice(column, 1));
    job.r = {};
}

template <class T>
Norms OuterLoop<T>::settle(Job<T>& job, int column) {
    const StoppingCriterion& criterion = job.columns[column].criterion;
    if (criterion.latest_is_best() || criterion.verdict() == Status::converged) return criterion.latest();
    // CG's error falls at every step even while its residual grows, so if it is cut short its last iterate is its best.
    const bool was_cut_short = !is_setback(criterion.verdict()) && slot.get() != nullptr;
    if (was_cut_short && slot.settings().method.minimizes_error && !harmful_asymmetry(device, system.matrix))
        return criterion.latest();
    restore_best(job, column);
    return criterion.best();
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(OuterLoop)

}  // namespace krylite::KRYLITE_DEVICE
