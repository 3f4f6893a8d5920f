// What the choice of a format is made from: a fixed sample of the rows. Formats are lossless whatever it misses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite {

struct SampledRow {
    Index row;
    Index length;
    bool mirrored;  ///< each A(row, j) equals A(j, row) exactly, or row j holds only its diagonal
};

struct Profile {
    static constexpr Index most_rows = 384;
    static constexpr Index most_columns = 96;  ///< kept of each sampled row

    Index rows = 0, columns = 0;
    Offset nonzeros = 0;
    Index longest_row = 0;
    int value_bytes = 0;
    bool on_gpu = false;
    std::vector<SampledRow> sample;
    std::vector<Index> sample_columns;

    [[nodiscard]] double mean_length() const { return rows > 0 ? double(nonzeros) / rows : 0; }
    [[nodiscard]] std::span<const Index> columns_of(std::size_t k) const {
        const Index length = sample[k].length;
        return {sample_columns.data() + k * most_columns, std::size_t(length < most_columns ? length : most_columns)};
    }
};

}  // namespace krylite
