// Parallel host loops whose bodies may throw, which OpenMP's own may not.
#pragma once

#include <cstddef>
#include <functional>

namespace krylite {

std::size_t thread_count();

/// Calls task(0) to task(count - 1). If any throw, the exception of the lowest is thrown once all have ended.
void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls task(begin, end) for ranges that together cover 0 to `size`.
void parallel_ranges(std::size_t size, const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace krylite
