#include "bench/measurement.hpp"

#include <chrono>
#include <cmath>

namespace krylite::bench {

using Clock = std::chrono::steady_clock;

double relative_residual(const Csr<double>& a, const std::vector<double>& x, const std::vector<double>& b) {
    double rr = 0;
    double bb = 0;
#pragma omp parallel for reduction(+ : rr, bb)
    for (Index i = 0; i < a.rows; ++i) {
        double r = b[i];
        for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) r -= a.value[k] * x[a.column[k]];
        rr += r * r;
        bb += b[i] * b[i];
    }
    return std::sqrt(rr / bb);
}

double Stopwatch::once_ms(const Work& work) const {
    wait_();
    const auto start = Clock::now();
    work();
    wait_();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double Stopwatch::median_ms(const Work& prepare, const Work& work) const {
    const auto deadline = Clock::now() + std::chrono::milliseconds(100);
    std::vector<double> times;
    do {
        prepare();
        times.push_back(once_ms(work));
    } while (times.size() < 5 && Clock::now() < deadline);
    std::sort(times.begin(), times.end());
    return times[(times.size() - 1) / 2];
}

double Stopwatch::queued_ms(const Work& work, int batch) const {
    const auto queue_batch = [&] {
        for (int k = 0; k < batch; ++k) work();
    };
    return median_ms(work, queue_batch) / batch;
}

}  // namespace krylite::bench
