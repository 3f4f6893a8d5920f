// Equilibration, and the matching that moves large entries onto the diagonal.
#include <limits>
#include <queue>
#include <utility>

#include "precond/factorization/host/steps.hpp"

namespace krylite {

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The assignment of least cost, where an entry costs minus its logarithm, by shortest augmenting paths.
/// Throughout, cost - row_price - column_price is nowhere negative, and is zero on the matched entries.
class Assignment {
public:
    Assignment(const HostPattern& a, std::vector<double> cost)
        : a_(a), cost_(std::move(cost)), n_(a.rows()), row_price(n_), column_price(n_), row_of(n_, -1) {}

    void solve(const Checkpoint& checkpoint) {
        for (Index i = 0; i < n_; ++i) take_cheapest(i);
        for (Index i = 0; i < n_; ++i) {
            if (column_of_[i] >= 0) continue;
            checkpoint();
            augment_from(i);
        }
    }

    [[nodiscard]] bool is_matched(Index row) const { return column_of_[row] >= 0; }

private:
    using Candidate = std::pair<double, Index>;

    void take_cheapest(Index i) {
        double least = infinity;
        Index best = -1;
        for (Offset k = a_.row_start[i]; k < a_.row_start[i + 1]; ++k) {
            if (cost_[k] < least || (cost_[k] == least && a_.column[k] == i)) {
                least = cost_[k];
                best = a_.column[k];
            }
        }
        if (least == infinity) return;
        row_price[i] = least;
        if (row_of[best] < 0) {
            row_of[best] = i;
            column_of_[i] = best;
        }
    }

    /// Dijkstra's search for the nearest free column, or -1.
    Index search_from(Index start) {
        std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
        Index nearest = -1;
        double bound = infinity, so_far = 0;
        for (Index i = start;;) {
            for (Offset k = a_.row_start[i]; k < a_.row_start[i + 1]; ++k) {
                const Index j = a_.column[k];
                const double length = so_far + std::max(0.0, cost_[k] - row_price[i] - column_price[j]);
                if (!(length < std::min(bound, distance_[j]))) continue;
                if (distance_[j] == infinity) reached_.push_back(j);
                distance_[j] = length;
                parent_[j] = i;
                if (row_of[j] < 0) {
                    nearest = j;
                    bound = length;
                } else {
                    queue.emplace(length, j);
                }
            }
            while (!queue.empty() && queue.top().first > distance_[queue.top().second]) queue.pop();
            if (queue.empty() || queue.top().first >= bound) return nearest;
            so_far = queue.top().first;
            i = row_of[queue.top().second];
            queue.pop();
        }
    }

    void augment_from(Index start) {
        reached_.clear();
        const Index end = search_from(start);
        if (end < 0) {
            // No later path can lead through these columns either, so they are never searched again.
            for (const Index j : reached_) distance_[j] = -infinity;
            return;
        }
        const double length = distance_[end];
        row_price[start] += length;
        for (const Index j : reached_) {
            const double slack = length - std::exchange(distance_[j], infinity);
            if (slack > 0) {
                column_price[j] -= slack;
                row_price[row_of[j]] += slack;
            }
        }
        for (Index j = end; j >= 0;) {
            row_of[j] = parent_[j];
            j = std::exchange(column_of_[parent_[j]], j);
        }
    }

    const HostPattern& a_;
    std::vector<double> cost_;
    Index n_;
    std::vector<Index> column_of_ = std::vector<Index>(n_, -1), parent_ = column_of_, reached_;
    std::vector<double> distance_ = std::vector<double>(n_, infinity);

public:
    std::vector<double> row_price, column_price;
    std::vector<Index> row_of;
};

}  // namespace

Scaling equilibrate(const HostPattern& a, std::span<const double> sizes, const Checkpoint& checkpoint) {
    constexpr int most_passes = 20;
    const Index n = a.rows();
    Scaling scaling{std::vector<double>(n, 1), std::vector<double>(n, 1)};
    std::vector<double> row_sum(n), column_sum(n);
    bool is_level = false;
    const auto divide = [&](double& scale, double& sum) {
        if (sum > 0) scale /= std::sqrt(std::min(sum, DBL_MAX));
        is_level = is_level && (sum == 0 || std::fabs(sum - 1) < 0.3);
        sum = 0;
    };
    for (int pass = 0; pass < most_passes && !is_level; ++pass) {
        checkpoint();
        for (Index i = 0; i < n; ++i) {
            for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) {
                const double size = scaling.row[i] * sizes[k] * scaling.column[a.column[k]];
                row_sum[i] += size;
                column_sum[a.column[k]] += size;
            }
        }
        is_level = true;
        for (Index i = 0; i < n; ++i) divide(scaling.row[i], row_sum[i]), divide(scaling.column[i], column_sum[i]);
    }
    return scaling;
}

Matching match_rows(const HostPattern& a, std::span<const double> sizes, Scaling& scaling,
                    const Checkpoint& checkpoint) {
    const Index n = a.rows();
    std::vector<double> cost(sizes.size());
    for (Index i = 0; i < n; ++i) {
        for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
            cost[k] = -std::log(scaling.row[i] * sizes[k] * scaling.column[a.column[k]]);
    }
    Assignment assignment(a, std::move(cost));
    assignment.solve(checkpoint);

    Matching matching{std::move(assignment.row_of)};
    Index spare_row = 0;
    for (Index& row : matching.row_of_column) {
        if (row >= 0) continue;
        while (assignment.is_matched(spare_row)) ++spare_row;
        row = spare_row++;
        ++matching.unmatched;
    }
    // Prices add up along a path, so on a long one they can pass the range of a double.
    const auto is_moderate = [](double price) { return std::fabs(price) < 100; };
    if (matching.unmatched > 0 || !std::ranges::all_of(assignment.column_price, is_moderate)) return matching;
    for (Index i = 0; i < n; ++i) {
        scaling.row[i] *= std::exp(assignment.row_price[i]);
        scaling.column[i] *= std::exp(assignment.column_price[i]);
    }
    return matching;
}

}  // namespace krylite
