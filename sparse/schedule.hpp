// The order in which the rows of a triangle can be solved, and which of them at once.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

enum class Triangle { lower, upper };

/// Some consecutive turns of the CPU. Turn t takes row t of a lower triangle, or the t-th from the end of an upper one.
struct Stretch {
    static constexpr Index most_turns = 256;

    Index first, last;
    Index needs_previous = 0;  ///< it reads no turn from this on in the stripe before its own
    Index needs_earlier = 0;   ///< likewise in the stripes before that
};

struct Schedule {
    // A GPU takes the rows by level: each depends only on rows of lower levels.
    Array<Index> order;  ///< the row in each slot
    Array<Index> slot;   ///< of each row
    Array<Index> level;  ///< of each slot
    Index levels = 0;

    // The CPU keeps the triangle's own order, and cuts it into stripes such as the planes of a grid. Each thread takes
    // whole stripes, and stays a little behind the thread that has the stripe before.
    std::vector<Stretch> stretches{};
    std::vector<Index> stripe_start{};  ///< among the stretches, and then their number
};

Schedule schedule_of(Device& device, const Pattern& a, Triangle triangle);

/// The upper triangle's schedule, for which that of the lower one may save work.
Schedule upper_schedule_of(Device& device, const Pattern& pattern, const Schedule& lower);

}  // namespace krylite::KRYLITE_DEVICE
