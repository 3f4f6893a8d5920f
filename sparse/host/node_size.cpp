#include "sparse/node_size.hpp"

namespace krylite {

// Each row is judged alone, since the other rows of its node are not in the sample.
double block_fill(const Profile& a, int size) {
    const double places = a.mean([&](const SampledRow& row) {
        int blocks = 0;
        Index last = -1;
        for (const SampledEntry& entry : a.entries_of(row)) {
            if (entry.column / size != last) ++blocks;
            last = entry.column / size;
        }
        return blocks * size;
    });
    return places > 0 ? places / a.mean([&](const SampledRow& row) { return a.entries_of(row).size(); }) : 1;
}

int node_size_of(const Profile& a) {
    constexpr double most_fill = 1.2;  // a scalar stencil's neighbours make emptier blocks
    // Full blocks of 6 are also full blocks of 2 and 3, so the size that would store the matrix in the fewest bytes
    // wins.
    const auto bytes_an_entry = [&](int size) {
        return block_fill(a, size) * (sizeof(double) + double(sizeof(Index)) / (size * size));
    };
    int best = 1;
    for (int size = 2; size <= most_block_size && a.nonzeros > 0; ++size) {
        const bool tiles = a.rows % size == 0 && a.columns % size == 0 && block_fill(a, size) < most_fill;
        if (tiles && bytes_an_entry(size) < bytes_an_entry(best)) best = size;
    }
    return best;
}

int node_size_of(Index rows, Index columns, const Offset* row_start, const Index* column) {
    const Index count = std::min(rows, Profile::most_rows);
    Profile a{.rows = rows, .columns = columns, .nonzeros = row_start[rows]};
    a.sample_entries.resize(count * Profile::most_columns);
    for (Index k = 0; k < count; ++k) {
        const Index i = sampled_row(k, count, rows);
        const auto length = Index(row_start[i + 1] - row_start[i]);
        a.sample.push_back({.row = i, .length = length});
        for (Index e = 0; e < std::min(length, Profile::most_columns); ++e)
            a.sample_entries[k * Profile::most_columns + e].column = column[row_start[i] + e];
    }
    return node_size_of(a);
}

}  // namespace krylite
