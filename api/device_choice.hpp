// When `device: auto` leaves a GPU asleep.
#pragma once

namespace krylite {

enum class Caller {
    whole_process,  ///< it ends after one solve, so waking a GPU and letting it go, half a second, must pay at once
    library,        ///< more calls may follow, so it counts only whether a GPU that is awake gains
};

/// `work` is the non-zeros times the right-hand sides.
constexpr bool is_worth_a_gpu(double work, Caller caller) { return work > (caller == Caller::library ? 1e5 : 3e6); }

}  // namespace krylite
