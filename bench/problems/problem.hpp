#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite::bench {

using Point = std::array<int, 3>;

/// n points along each of the first `dimensions` axes, numbered with the first axis running fastest.
struct Grid {
    int n = 0;
    int dimensions = 3;

    [[nodiscard]] Index size() const { return n * (dimensions > 1 ? n : 1) * (dimensions > 2 ? n : 1); }
    [[nodiscard]] Point point(Index i) const { return {i % n, i / n % n, i / n / n}; }
    [[nodiscard]] Index index(Point p) const { return p[0] + n * (p[1] + n * p[2]); }
    [[nodiscard]] bool holds(Point p) const {
        return p[0] >= 0 && p[0] < n && p[1] >= 0 && p[1] < n && p[2] >= 0 && p[2] < n;
    }
    /// Names the nodes and cells of the grid and of the layer around it.
    [[nodiscard]] std::uint64_t key(Point p) const { return Grid{n + 2}.index({p[0] + 1, p[1] + 1, p[2] + 1}); }
};

/// A benchmark system. Krylite is given only the CSR arrays, and must find any structure for itself.
struct Problem {
    Csr<double> a;
    Grid grid;
    std::vector<Index> site;  ///< the grid point of each row
    int block = 1;            ///< the matrix consists of full blocks of this size
    bool symmetric = true;
    std::vector<double> b;  ///< uniform in [0.5, 1.5)
};

/// `name` is FAMILY[+SPOILER]...:N, as in "poisson7+masked:128". The spoilers may also follow N.
Problem make_problem(const std::string& name);

/// The matrix in a file, with b = A times ones.
Problem read_problem(const std::filesystem::path& path);
/// In the format that the name's ending tells.
void save_problem(const Problem& problem, const std::filesystem::path& path);

}  // namespace krylite::bench
