#include "solvers/krylov/stepper.hpp"

#include <algorithm>

namespace krylite::KRYLITE_DEVICE {

Stepper::Stepper(const Device& device, Array<Progress> progress, const Replay::Work& step, Pacing pacing)
    : device_(device),
      progress_(std::move(progress)),
      steps_per_round_(is_gpu && pacing == Pacing::in_rounds ? Progress::round : 1),
      most_in_flight_(pacing == Pacing::unrecorded ? 1 : rounds_in_flight),
      round_(
          device, stop_mask_of(progress_),
          [step, steps = steps_per_round_](const Device& masked) {
              for (int k = 0; k < steps; ++k) step(masked);
          },
          progress_.data(), progress_.bytes(), pacing != Pacing::unrecorded) {}

void Stepper::reset(std::span<const Run> runs, const PerColumn<double>& scale) {
    PerColumn<Progress> fresh{};
    for (std::size_t c = 0; c < runs.size(); ++c) {
        const Run& run = runs[c];
        fresh.value[c] = {.stop = run.step_limit > 0 ? running : out_of_steps,
                          .step_limit = run.step_limit,
                          .beginning = run.beginning,
                          .goal = run.goal * scale[int(c)],
                          .trusted_fall = run.trusted_fall,
                          .peak = run.norm * scale[int(c)]};
    }
    Progress* progress = progress_.data();
    device_.for_each(int(runs.size()), [=] KRYLITE_FN(int c) { progress[c] = fresh[c]; });
}

void Stepper::run(std::span<Run> runs, const PerColumn<double>& scale, const Watcher& watcher) {
    round_.restart();
    int rounds_left = divide_up(std::ranges::max(runs, {}, &Run::step_limit).step_limit, steps_per_round_);
    int in_flight = 0;
    bool wanted = true;
    PerColumn<Progress> seen;
    do {
        while (wanted && rounds_left > 0 && in_flight < most_in_flight_) {
            round_.queue();
            --rounds_left;
            ++in_flight;
        }
        round_.collect(seen.value);
        --in_flight;
        for (int c = 0; c < int(runs.size()); ++c) {
            for (Run& run = runs[c]; run.steps < seen[c].steps; ++run.steps) {
                run.claimed = seen[c].recent[run.steps % Progress::round] / scale[c];
                wanted = watcher(c, run.claimed) && wanted;
            }
            runs[c].stop = Stop(seen[c].stop);
        }
        // Rounds that are queued behind the last stop do nothing, so they need not be waited for.
    } while (std::ranges::count(runs, running, &Run::stop) > 0 && (in_flight > 0 || (wanted && rounds_left > 0)));
    for (Run& run : runs) {
        if (!wanted) run.stop = interrupted;
    }
}

}  // namespace krylite::KRYLITE_DEVICE
