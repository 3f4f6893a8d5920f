#include "core/parallel.hpp"

#ifdef _OPENMP  // the fuzzer is built without
#include <omp.h>
#endif

#include <algorithm>
#include <exception>
#include <vector>

namespace krylite {

std::size_t thread_count() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
    std::vector<std::exception_ptr> failures(count);
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (std::size_t i = 0; i < count; ++i) {
        try {
            task(i);
        } catch (...) {
            failures[i] = std::current_exception();
        }
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

void parallel_ranges(std::size_t size, const std::function<void(std::size_t, std::size_t)>& task) {
    constexpr std::size_t range = 16384;
    parallel_tasks((size + range - 1) / range,
                   [&](std::size_t i) { task(i * range, std::min(size, (i + 1) * range)); });
}

}  // namespace krylite
