// The order in which the rows of a triangle can be solved.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

enum class Triangle { lower, upper };

/// Rows sorted by level: each depends only on rows of lower levels. With no arrays, it is the triangle's own order.
struct Schedule {
    Array<Index> order;  ///< the row in each slot
    Array<Index> slot;   ///< of each row
    Array<Index> level;  ///< of each slot
    Index levels = 0;
};

/// The length of the longest chain of entries in the triangle that leads to each row.
Array<Index> levels_of(Device& device, const Pattern& pattern, Triangle triangle);

/// One thread does best in the triangle's own order, so the CPU's schedules are empty.
Schedule schedule_of(Device& device, const Pattern& a, Triangle triangle);

/// The upper triangle's schedule: the lower one backwards, if the pattern is symmetric enough for that.
Schedule upper_schedule_of(Device& device, const Pattern& pattern, const Schedule& lower);

}  // namespace krylite::KRYLITE_DEVICE
