#pragma once

#include "bench/problems/generators.hpp"

namespace krylite::bench {

/// Corner c of a cell; the bits of c are the steps along the axes.
inline Point corner(Point cell, int c) { return {cell[0] + (c & 1), cell[1] + (c >> 1 & 1), cell[2] + (c >> 2)}; }

/// The c-th of the eight cells around a node, which is that cell's corner 7 - c.
inline Point cell_around(Point node, int c) { return corner({node[0] - 1, node[1] - 1, node[2] - 1}, c); }

/// One row of a finite-element matrix while it is summed: `Block` entries for each of a node's 27 neighbours.
template <int Block>
class Star {
public:
    explicit Star(Point centre) : origin_(cell_around(centre, 0)) {}

    double& at(Point node, int component = 0) {
        const Index slot = Grid{3}.index({node[0] - origin_[0], node[1] - origin_[1], node[2] - origin_[2]});
        used_[slot] = true;
        return sum_[slot][component];
    }

    void append_to(Row& row, Grid grid) const {
        for (int slot = 0; slot < 27; ++slot) {
            const Point step = Grid{3}.point(slot);
            const Point node{origin_[0] + step[0], origin_[1] + step[1], origin_[2] + step[2]};
            if (!used_[slot] || !grid.holds(node)) continue;
            for (int s = 0; s < Block; ++s) row.emplace_back(Block * grid.index(node) + s, sum_[slot][s]);
        }
    }

private:
    Point origin_;
    std::array<std::array<double, Block>, 27> sum_{};
    std::array<bool, 27> used_{};
};

}  // namespace krylite::bench
