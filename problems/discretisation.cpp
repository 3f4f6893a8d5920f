#include "problems/discretisation.hpp"

#include "core/parallel.hpp"

namespace krylite::problems {

Errors sum_errors(std::size_t size, bool up_to_a_constant,
                  const std::function<void(std::size_t, std::size_t, ErrorSums&)>& add) {
    constexpr std::size_t range = 16384;
    const auto total = [&](double shift) {
        std::vector<ErrorSums> parts((size + range - 1) / range);
        parallel_tasks(parts.size(), [&](std::size_t i) {
            ErrorSums sums{shift};
            add(i * range, std::min(size, (i + 1) * range), sums);
            parts[i] = sums;
        });
        ErrorSums all;
        for (const ErrorSums& part : parts) {
            all = {shift, all.weights + part.weights, all.sum + part.sum, all.squares + part.squares,
                   std::max(all.largest, part.largest)};
        }
        return all;
    };
    ErrorSums all = total(0);
    if (up_to_a_constant) all = total(all.sum / all.weights);
    return {std::sqrt(std::abs(all.squares)), all.largest};
}

}  // namespace krylite::problems
