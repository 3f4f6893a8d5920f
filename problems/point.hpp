// Places and directions in space. In one or two dimensions the other coordinates are carried along.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace krylite::problems {

struct Point : std::array<double, 3> {
    friend Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
    friend Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
    friend Point operator*(double s, const Point& a) { return {s * a[0], s * a[1], s * a[2]}; }

    friend double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
    friend double length(const Point& a) { return std::sqrt(dot(a, a)); }
    friend Point cross(const Point& a, const Point& b) {
        return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    }
    friend std::string text_of(const Point& a) { return fmt::format("({:g}, {:g}, {:g})", a[0], a[1], a[2]); }
};

struct Box {
    Point low, high;

    void include(const Point& point) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], point[axis]);
            high[axis] = std::max(high[axis], point[axis]);
        }
    }
    [[nodiscard]] bool meets(const Box& other) const {
        for (int axis = 0; axis < 3; ++axis) {
            if (low[axis] > other.high[axis] || other.low[axis] > high[axis]) return false;
        }
        return true;
    }
};

constexpr std::string_view axis_names = "xyz";

}  // namespace krylite::problems
