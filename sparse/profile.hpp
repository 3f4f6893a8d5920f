// What the choice of a format is made from: a fixed sample of the rows. Formats are lossless whatever it misses.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/hash.hpp"

namespace krylite {

/// One row from each of `count` equal stretches, at a scrambled place so that no grid's period can hide from it.
KRYLITE_INLINE Index sampled_row(Index k, Index count, Index rows) {
    const Offset first = Offset{k} * rows / count;
    return Index(first + scramble(k) % ((Offset{k} + 1) * rows / count - first));
}

struct SampledRow {
    static constexpr int lags = 4;  ///< enough for the unknowns of one node

    Index row;
    Index length;
    // Both pass over a row j that holds only its diagonal, as a boundary condition leaves it.
    bool mutual = false;       ///< each A(row, j) has an A(j, row)
    bool mirrored = false;     ///< and equals it exactly
    bool same_shape[lags]{};   ///< row - 1, row - 2, ... has its entries on the same diagonals
    bool same_values[lags]{};  ///< and they are equal
};

struct SampledEntry {
    Index column;
    bool is_near;      ///< to a column of the row before, so that x there is likely to be in cache
    bool is_bfloat16;  ///< in single precision: it is on the diagonal, or half precision holds it exactly
};

struct Profile {
    static constexpr Index most_rows = 256;
    static constexpr Index most_columns = 96;  ///< kept of each sampled row

    Index rows = 0, columns = 0;
    Offset nonzeros = 0;
    Index longest_row = 0;
    int value_bytes = 0;
    bool on_gpu = false;
    std::vector<SampledRow> sample{};
    std::vector<SampledEntry> sample_entries{};

    [[nodiscard]] double mean_length() const { return rows > 0 ? double(nonzeros) / rows : 0; }
    [[nodiscard]] std::span<const SampledEntry> entries_of(const SampledRow& row) const {
        return {sample_entries.data() + (&row - sample.data()) * most_columns,
                std::size_t(std::min(row.length, most_columns))};
    }
    /// The mean of of_row(row) over the sample.
    template <class OfRow>
    [[nodiscard]] double mean(OfRow of_row) const {
        double sum = 0;
        for (const SampledRow& row : sample) sum += double(of_row(row));
        return sample.empty() ? 0 : sum / double(sample.size());
    }
    /// The value of of_row(row) that this share of the sample does not exceed.
    template <class OfRow>
    [[nodiscard]] Index quantile(double share, OfRow of_row) const {
        std::vector<Index> values{0};
        for (const SampledRow& row : sample) values.push_back(Index(of_row(row)));
        std::sort(values.begin(), values.end());
        return values[std::min(sample.size(), std::size_t(share * double(values.size())))];
    }
};

}  // namespace krylite
