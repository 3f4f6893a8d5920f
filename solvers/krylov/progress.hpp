// How far a method has come with one right-hand side. It lives on the device; the host sees a copy now and then.
#pragma once

#include "core/scalar.hpp"

namespace krylite {

/// Why one run of a method ended.
enum Stop : int {
    running,
    goal_reached,  ///< by its own account: the driver has the last word
    check_due,     ///< the residual has fallen as far as single precision can be trusted
    out_of_steps,
    broke_down,
    indefinite,
    blew_up,
    interrupted,
};

enum class Beginning : int {
    first,    ///< of a solve
    restart,  ///< from a recomputed residual
    resume,   ///< likewise, but so close to the method's own that it may keep its direction
};

struct Progress {
    /// The most steps between two looks by the host.
    static constexpr int round = 8;

    int stop = running;
    int steps = 0;
    int step_limit = 0;
    Beginning beginning = Beginning::first;
    double goal = 0;
    double trusted_fall = 0;  ///< from `peak`
    double peak = 1;
    double recent[round] = {};  ///< the residual norm after step k is at k % round

    /// Ends a step. Runs start from a residual of about 1, so no size here depends on the problem's units.
    KRYLITE_INLINE void record(double residual_squared) {
        const double residual = std::sqrt(residual_squared);
        recent[steps % round] = residual;
        ++steps;
        if (residual <= goal) halt(goal_reached);
        peak = greater(peak, residual);
        if (residual <= trusted_fall * peak) halt(check_due);
        if (!(residual < 1e60)) halt(blew_up);
        if (steps >= step_limit) halt(out_of_steps);
    }
    /// The first reason stands.
    KRYLITE_INLINE void halt(Stop reason) {
        if (stop == running) stop = reason;
    }
};

}  // namespace krylite
