// Every draw is a hash of the seed and the row, and all arithmetic is exact or rounded once, so that neither the thread
// count nor the platform changes a bit.
#include "problems/random_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/hash.hpp"
#include "core/host_arrays.hpp"
#include "core/parallel.hpp"

namespace krylite::problems {
namespace {

constexpr Option rows_option{.key = "problem.random.rows",
                             .kind = Option::Kind::integer,
                             .default_value = "10000",
                             .low = 1,
                             .help = "The rows and columns of a generated matrix"};
constexpr Option length_option{.key = "problem.random.row_length",
                               .kind = Option::Kind::integer,
                               .default_value = "15",
                               .low = 1,
                               .help = "The entries in a row of uniform and banded, and their mean in long_tailed"};
constexpr Option bandwidth_option{
    .key = "problem.random.bandwidth",
    .kind = Option::Kind::integer,
    .default_value = "auto",
    .words = "auto",
    .help = "How far from the diagonal the entries of banded may lie; auto is half of row_length"};
constexpr Option density_option{.key = "problem.random.density",
                                .kind = Option::Kind::real,
                                .default_value = "0.001",
                                .high = 1,
                                .help = "The share of all places that the density generator fills"};
constexpr Option seed_option{.key = "problem.random.seed",
                             .kind = Option::Kind::integer,
                             .default_value = "1",
                             .help = "The same seed gives the same matrix"};

class Draws {
public:
    enum class Purpose { length, entries };

    Draws(int seed, Index row, Purpose purpose)
        : state_(scramble(scramble(seed) + 2 * std::uint64_t(row) + std::uint64_t(purpose))) {}

    /// From 0 to `count` - 1.
    Index below(Index count) { return Index(scramble(state_++) % std::uint64_t(count)); }
    /// Above 0, and at most 1.
    double share() { return double((scramble(state_++) >> 11) + 1) * 0x1p-53; }
    /// Between -1 and 1, never zero, and so short that a row of them adds up exactly.
    double value() { return (2 * below(1 << 20) + 1 - (1 << 20)) * 0x1p-20; }

private:
    std::uint64_t state_;
};

/// Where a row's neighbours, its entries off the diagonal, may lie, and how many there are.
struct Recipe {
    enum class Lengths { equal, long_tailed, binomial };

    Index rows;
    Index reach;
    double mean;
    Lengths lengths;
    int seed;

    [[nodiscard]] Index first_column(Index row) const { return std::max(0, row - reach); }
    [[nodiscard]] Index room(Index row) const { return std::min(row, reach) + std::min(rows - 1 - row, reach); }

    [[nodiscard]] Index neighbours(Index row) const {
        Draws draws(seed, row, Draws::Purpose::length);
        const double most = room(row);
        if (lengths == Lengths::equal) return Index(std::min(most, mean));
        if (lengths == Lengths::long_tailed) {  // Pareto's law with exponent 2
            return Index(std::min(most, std::round(mean / std::sqrt(4 * draws.share()))));
        }
        // A few trials for each entry spread the lengths nearly as one trial for each place would.
        const auto trials = Index(std::min(most, 4 * std::ceil(mean)));
        Index count = 0;
        for (Index trial = 0; trial < trials; ++trial) count += Index(draws.share() * trials <= mean);
        return count;
    }
};

Recipe recipe_of(const Options& options) {
    const Index rows = rows_option.integer(options);
    const Index length = length_option.integer(options);
    Recipe recipe{rows, rows - 1, length - 1.0, Recipe::Lengths::equal, seed_option.integer(options)};
    if (generator_option.is(options, "banded")) recipe.reach = bandwidth_option.integer(options, length / 2);
    if (generator_option.is(options, "long_tailed")) recipe.lengths = Recipe::Lengths::long_tailed;
    if (generator_option.is(options, "density")) {
        recipe.lengths = Recipe::Lengths::binomial;
        recipe.mean = std::max(0.0, std::fma(density_option.real(options), rows, -1));
    }
    recipe.mean = std::min({recipe.mean, rows - 1.0, 2.0 * recipe.reach});
    return recipe;
}

void fill_row(const Recipe& recipe, Index row, std::span<Index> columns, std::span<double> values) {
    Draws draws(recipe.seed, row, Draws::Purpose::entries);
    const auto count = Index(columns.size() - 1);
    const std::span<Index> neighbours = columns.first(count);
    for (Index& column : neighbours) column = draws.below(recipe.room(row) - count + 1);
    std::ranges::sort(neighbours);
    for (Index k = 0; k < count; ++k) {
        neighbours[k] += recipe.first_column(row) + k;  // adding k parts equal draws
        if (neighbours[k] >= row) ++neighbours[k];
    }
    const auto diagonal = std::ranges::lower_bound(neighbours, row) - neighbours.begin();
    std::shift_right(columns.begin() + diagonal, columns.end(), 1);
    columns[diagonal] = row;

    for (double& value : values) value = draws.value();
    values[diagonal] = 1;
    values[diagonal] =
        std::accumulate(values.begin(), values.end(), 0.0, [](double sum, double v) { return sum + std::abs(v); });
}

}  // namespace

OptionTable random_option_table() {
    return {generator_option, rows_option, length_option, bandwidth_option, density_option, seed_option};
}

Csr<double> random_matrix(const Options& options) {
    const Recipe recipe = recipe_of(options);
    const Index rows = recipe.rows;
    require_memory(csr_bytes<double>(rows, rows * (recipe.mean + 1)), "the generated matrix");

    Csr<double> a{rows, rows, large_array<Offset>(std::size_t(rows) + 1), {}, {}};
    parallel_ranges(rows, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) a.row_start[row + 1] = recipe.neighbours(row) + 1;
    });
    std::partial_sum(a.row_start.begin(), a.row_start.end(), a.row_start.begin());
    a.column = large_array<Index>(a.nonzeros());
    a.value = large_array<double>(a.nonzeros());
#pragma omp parallel for schedule(dynamic, 256) if (a.nonzeros() > 16384)
    for (Index row = 0; row < rows; ++row) {
        const Offset start = a.row_start[row];
        const auto length = std::size_t(a.row_start[row + 1] - start);
        fill_row(recipe, row, {&a.column[start], length}, {&a.value[start], length});
    }
    return a;
}

}  // namespace krylite::problems
