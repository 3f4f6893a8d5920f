#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite::bench {

/// What one side achieved on one task. A product counts as one iteration.
struct Measurement {
    std::string label;  ///< what ran
    double setup_ms = 0;
    double run_ms = 0;
    int iterations = 1;
    double error = 0;       ///< of a product, or the residual of a solve, by `relative_residual`
    double peak_share = 0;  ///< peak bytes, without the caller's two vectors, over the bytes of the CSR arrays
    std::vector<std::string> remarks{};  ///< what the task's words asked for besides

    [[nodiscard]] double iteration_ms() const { return run_ms / std::max(iterations, 1); }
    [[nodiscard]] double total_ms() const { return setup_ms + run_ms; }
};

/// ||b - A x|| / ||b||, by plain loops on the host that share nothing with either side.
double relative_residual(const Csr<double>& a, const std::vector<double>& x, const std::vector<double>& b);

/// Times work on a device, which both sides do in this one way.
class Stopwatch {
public:
    using Work = std::function<void()>;

    /// `wait` returns when the device is idle.
    explicit Stopwatch(Work wait) : wait_(std::move(wait)) {}

    [[nodiscard]] double once_ms(const Work& work) const;
    /// The median of up to five runs, each after an untimed `prepare`. Long work is run only once.
    [[nodiscard]] double median_ms(const Work& prepare, const Work& work) const;
    /// The time of one call of `work` in a queue of `batch`, after a warm-up.
    [[nodiscard]] double queued_ms(const Work& work, int batch = 20) const;

private:
    Work wait_;
};

}  // namespace krylite::bench
