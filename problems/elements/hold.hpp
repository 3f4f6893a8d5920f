// Whether fixed points hold a rigid body.
#pragma once

#include <optional>

#include "problems/point.hpp"

namespace krylite::problems {

/// How far each of the three translations and three rotations about an origin moves the point at `offset` along `axis`.
std::array<double, 6> rigid_motions_at(const Point& offset, int axis);

/// How the fixed unknowns of one body see its rigid motions. Offsets are from any one point of the body.
class Hold {
public:
    void include(const Point& offset);
    void fix(const Point& offset, int axis);

    /// What the body can still do, as the end of a sentence.
    [[nodiscard]] std::optional<std::string> freedom(int dimensions) const;
    /// The longest offset that it includes.
    [[nodiscard]] double reach() const { return reach_; }

private:
    std::array<std::array<double, 6>, 6> products_{};
    double fixed_ = 0;
    double reach_ = 0;
};

}  // namespace krylite::problems
