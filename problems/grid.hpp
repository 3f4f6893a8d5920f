#pragma once

#include <cstdint>

#include "problems/point.hpp"

namespace krylite::problems {

/// Evenly spaced points in a box and on its sides, with x varying fastest.
struct Grid {
    using Place = std::array<std::int64_t, 3>;

    int dimensions = 0;
    Place cells{};  ///< zero along an axis that the box lacks
    Point origin{};
    Point spacing{1, 1, 1};

    [[nodiscard]] std::int64_t point_count() const { return (cells[0] + 1) * (cells[1] + 1) * (cells[2] + 1); }
    [[nodiscard]] Place strides() const { return {1, cells[0] + 1, (cells[0] + 1) * (cells[1] + 1)}; }
    [[nodiscard]] Place place_of(std::int64_t point) const {
        return {point % strides()[1], point % strides()[2] / strides()[1], point / strides()[2]};
    }
    [[nodiscard]] bool starts_a_cell(const Place& place) const {
        for (int axis = 0; axis < dimensions; ++axis) {
            if (place[axis] == cells[axis]) return false;
        }
        return true;
    }
    [[nodiscard]] double coordinate(int axis, double steps) const { return origin[axis] + steps * spacing[axis]; }
    [[nodiscard]] Point at(const Place& place) const {
        return {coordinate(0, place[0]), coordinate(1, place[1]), coordinate(2, place[2])};
    }
};

}  // namespace krylite::problems
