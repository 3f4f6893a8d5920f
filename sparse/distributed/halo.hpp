// Which of its rows a rank sends to others, and which of theirs, its ghosts, it needs.
#pragma once

#include "sparse/device_csr.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Ranks own consecutive blocks of rows, in their order.
struct Halo {
    struct Share {
        int rank;
        Index first, count;  ///< among `ghosts`, or among `sent`
    };

    std::vector<Offset> first_row;  ///< of each rank, and then the rows of all
    std::vector<Offset> ghosts;     ///< global numbers, ascending
    std::vector<Index> sent;
    Array<Index> sent_on_device;
    std::vector<Share> sources, targets;

    [[nodiscard]] Offset global_rows() const { return first_row.back(); }
    [[nodiscard]] int owner_of(Offset row) const;
    /// What the owners hold in `own`, one value for each of their rows, for each ghost.
    template <class T>
    std::vector<T> fetch(Ranks& ranks, const std::vector<T>& own) const {
        std::vector<std::vector<T>> out(ranks.size);
        for (const Share& target : targets) {
            for (Index k = 0; k < target.count; ++k) out[target.rank].push_back(own[sent[target.first + k]]);
        }
        std::vector<T> values;
        for (const std::vector<T>& part : ranks.deal(out)) values.insert(values.end(), part.begin(), part.end());
        return values;
    }
};

std::vector<Offset> first_rows_of(Ranks& ranks, Index rows);

/// `ghosts` may come in any order, and more than once.
std::shared_ptr<const Halo> make_halo(const Device& device, std::vector<Offset> first_row, std::vector<Offset> ghosts);

/// The entries of a rank's rows in the columns of other ranks. With no halo, there is only one process.
template <class T>
struct OffDiagonalBlock {
    std::shared_ptr<const Halo> halo{};
    DeviceCsr<T> entries{};  ///< a column for each ghost

    explicit operator bool() const { return halo != nullptr; }
};

/// The sum of the magnitudes in a row. The matrix may be an off-diagonal block that is absent.
template <class T>
KRYLITE_ON_DEVICE double absolute_sum(const MatrixView<T>& a, Index i) {
    if (a.rows == 0) return 0;
    double sum = 0;
    for (Offset k = a.begin(i); k < a.end(i); ++k) sum += magnitude(a.value[k]);
    return sum;
}

}  // namespace krylite::KRYLITE_DEVICE
