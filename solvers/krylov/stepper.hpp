// Keeps the device supplied with steps, and looks at their progress without making it wait.
#pragma once

#include <span>

#include "core/device.hpp"
#include "precond/types.hpp"
#include "solvers/krylov/progress.hpp"

namespace krylite::KRYLITE_DEVICE {

/// One run of the method on one column.
struct Run {
    double norm = 0;  ///< of r
    double goal = 0;
    int step_limit = 0;  ///< 0 for a column that sits this run out

    Beginning beginning = Beginning::first;
    double trusted_fall = 0;

    Stop stop = running;
    int steps = 0;
    double claimed = 0;  ///< the last residual norm by the method's own account

    /// Whether the method stopped because its residual had fallen far enough.
    [[nodiscard]] bool claims_progress() const { return stop == goal_reached || stop == check_due; }
};

/// Told the residual norm after each step. Once it returns false, the run is cut short.
using Watcher = std::function<bool(int column, double residual)>;

inline StopMask stop_mask_of(const Array<Progress>& progress) {
    return {{&progress.data()->stop, sizeof(Progress)}, int(progress.size())};
}

class Stepper {
public:
    Stepper(const Device& device, Array<Progress> progress, const Replay::Work& step, Pacing pacing);

    /// The method's residuals are `scale` times those of the runs.
    void reset(std::span<const Run> runs, const PerColumn<double>& scale);
    /// Steps until every run has stopped.
    void run(std::span<Run> runs, const PerColumn<double>& scale, const Watcher& watcher);

private:
    Device device_;
    Array<Progress> progress_;
    int steps_per_round_, most_in_flight_;
    Replay round_;
};

}  // namespace krylite::KRYLITE_DEVICE
