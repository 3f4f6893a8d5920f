#include "problems/elements/hold.hpp"

#include <algorithm>
#include <vector>

namespace krylite::problems {

std::array<double, 6> rigid_motions_at(const Point& offset, int axis) {
    Point along{};
    along[axis] = 1;
    const Point turn = cross(offset, along);
    return {along[0], along[1], along[2], turn[0], turn[1], turn[2]};
}

void Hold::include(const Point& offset) { reach_ = std::max(reach_, length(offset)); }

void Hold::fix(const Point& offset, int axis) {
    const std::array<double, 6> motion = rigid_motions_at(offset, axis);
    for (int i = 0; i < 6; ++i) {
        for (int j = 0; j < 6; ++j) products_[i][j] += motion[i] * motion[j];
    }
    ++fixed_;
}

// A motion that moves no fixed unknown leaves a zero pivot.
std::optional<std::string> Hold::freedom(int dimensions) const {
    if (fixed_ == 0) return "has no support";
    auto rest = products_;
    const auto eliminate = [&](int k) {
        const std::array<double, 6> row = rest[k];
        for (int i = 0; i < 6; ++i) {
            for (int j = 0; j < 6; ++j) rest[i][j] -= row[i] * row[j] / row[k];
        }
    };
    const double least_pivot = 1e-13 * fixed_;
    for (int axis = 0; axis < dimensions; ++axis) {
        if (rest[axis][axis] <= least_pivot) return fmt::format("can slide along {}", axis_names[axis]);
        eliminate(axis);
    }
    // The largest goes first, since a small pivot would magnify the rounding in the zero of a slanted axis.
    std::vector<int> rotations = dimensions == 2 ? std::vector{5} : std::vector{3, 4, 5};
    while (!rotations.empty()) {
        const int k = std::ranges::max(rotations, {}, [&](int i) { return rest[i][i]; });
        if (rest[k][k] <= least_pivot * reach_ * reach_) return "can turn about its supports";
        eliminate(k);
        std::erase(rotations, k);
    }
    return std::nullopt;
}

}  // namespace krylite::problems
