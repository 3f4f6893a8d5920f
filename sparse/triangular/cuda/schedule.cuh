// A GPU takes the rows of a triangle by level: each depends only on rows of lower levels.
#pragma once

#include "sparse/triangular/sweeps.hpp"

namespace krylite::on_gpu {

enum class Triangle { lower, upper };

struct Schedule {
    Array<Index> order;  ///< the row in each slot
    Array<Index> slot;   ///< of each row
    Array<Index> level;  ///< of each slot
    Index levels = 0;
};

Schedule schedule_of(const Device& device, const Pattern& a, Triangle triangle);

/// The upper triangle's schedule, for which that of the lower one may save work.
Schedule upper_schedule_of(const Device& device, const Pattern& pattern, const Schedule& lower);

}  // namespace krylite::on_gpu
