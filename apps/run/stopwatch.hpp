#pragma once

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "krylite/context.hpp"

namespace krylite::app {

/// Times work on a device, queued work included.
class Stopwatch {
public:
    explicit Stopwatch(const Context& context) : context_(context) {}

    /// The seconds since the last lap.
    double lap() {
        context_.wait();
        const Clock::time_point previous = std::exchange(start_, Clock::now());
        return std::chrono::duration<double>(start_ - previous).count();
    }

private:
    using Clock = std::chrono::steady_clock;

    const Context& context_;
    Clock::time_point start_ = Clock::now();
};

inline double median(std::vector<double> seconds) {
    std::ranges::sort(seconds);
    return (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
}

/// The median of the repeats, or the first time if there are none.
inline double warm_median(std::vector<double> seconds) {
    if (seconds.size() > 1) seconds.erase(seconds.begin());
    return median(std::move(seconds));
}

}  // namespace krylite::app
