#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>

#include "bench/problems/generators.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::bench {
namespace {

struct Family {
    std::string_view name;
    int dimensions;
    Problem (*make)(Grid);
};

struct Spoiler {
    std::string_view name;
    void (*apply)(Problem&);
};

constexpr Family families[] = {
    {"poisson5", 2, poisson},
    {"poisson7", 3, poisson},
    {"diffusion5", 2, diffusion},
    {"diffusion7", 3, diffusion},
    {"convection7", 3, convection},
    {"diffusion27", 3, diffusion27},
    {"elasticity", 3, elasticity},
    {"tets", 3, tets},
    {"anisotropic5", 2, anisotropic},
    {"anisotropic7", 3, anisotropic},
    {"jumps5", 2, jumps},
    {"jumps7", 3, jumps},
    {"powerlaw", 1, powerlaw},
};

constexpr Spoiler spoilers[] = {
    {"dirichlet", fix_boundary_rows}, {"irregular", add_far_entries}, {"masked", keep_ball},
    {"holes", decouple_outside},      {"shuffled", shuffle},
};

template <class Entry, std::size_t Size>
Entry look_up(const Entry (&table)[Size], std::string_view name) {
    std::string names;
    for (const Entry& entry : table) {
        if (entry.name == name) return entry;
        names += fmt::format(" {}", entry.name);
    }
    throw bad_input("\"{}\" is none of:{}", name, names);
}

Grid grid_of(std::string_view size, int dimensions) {
    int n = 0;
    const char* stop = std::from_chars(size.data(), size.data() + size.size(), n).ptr;
    if (stop != size.data() + size.size() || n < 2)
        throw bad_input("the size \"{}\" is not a whole number from 2 up", size);
    if (3 * std::pow(n + 2.0, dimensions) > std::numeric_limits<Index>::max())
        throw bad_input("the size {} gives too many rows", n);
    return {n, dimensions};
}

}  // namespace

Problem make_problem(const std::string& name) {
    const std::vector<std::string_view> halves = split(name, ":");
    if (halves.size() != 2) throw bad_input("a case is NAME:N, as in poisson7:128");
    std::vector<Spoiler> chosen;
    for (const std::string_view half : halves) {
        const std::vector<std::string_view> words = split(half, "+");
        for (std::size_t k = 1; k < words.size(); ++k) chosen.push_back(look_up(spoilers, words[k]));
    }
    const Family family = look_up(families, halves[0].substr(0, halves[0].find('+')));

    Problem problem = family.make(grid_of(halves[1].substr(0, halves[1].find('+')), family.dimensions));
    for (const Spoiler& spoiler : chosen) spoiler.apply(problem);
    problem.b.resize(problem.a.rows);
#pragma omp parallel for
    for (Index i = 0; i < problem.a.rows; ++i) problem.b[i] = 0.5 + uniform(i, 7);
    return problem;
}

}  // namespace krylite::bench
