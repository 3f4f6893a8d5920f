#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite {

/// Union-find over the numbers from 0, each of which starts in a set of its own.
class DisjointSets {
public:
    explicit DisjointSets(Index size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

    /// The lowest number in the set of `item`.
    Index lowest_with(Index item) {
        while (parent_[item] != item) {
            parent_[item] = parent_[parent_[item]];
            item = parent_[item];
        }
        return item;
    }

    void join(Index a, Index b) {
        a = lowest_with(a);
        b = lowest_with(b);
        parent_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<Index> parent_;
};

}  // namespace krylite
