// CSR, with 1 to 32 threads on each row.
#pragma once

#include "sparse/formats/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct CsrLayout : RowLayout<T> {
    static constexpr bool has_lanes = true;
    static constexpr int block_threads = 1024;  ///< at most
    static constexpr int resident_blocks = 1;
    static constexpr int tiles_per_block = 2;
    static constexpr int tiles_with_dots = 4;

    MatrixView<T> a;
    int lanes;

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        for (Offset k = a.begin(row), end = a.end(row); k < end; ++k) visit(a.value[k], a.column[k]);
    }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, int lane, Visit&& visit) const {
        for_positions(row, lane,
                      [&](Offset k, bool within) { visit(within ? load(a.value + k) : T(0), load(a.column + k)); });
    }

    /// Positions come four at a time, so that the waits for their loads overlap. Spare ones repeat the first.
    template <class Visit>
    KRYLITE_ON_DEVICE void for_positions(Index row, int lane, Visit&& visit) const {
        constexpr int batch = 4;
        const Offset first = load(a.row_start + row);
        const auto length = Index(load(a.row_start + row + 1) - first);
        for (Index k = lane; k < length; k += batch * lanes) {
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) {
                const bool within = k + b * lanes < length;
                visit(first + (within ? k + b * lanes : k), within);
            }
        }
    }
};

template <class Layout, class T>
Stored<T> store_csr_as(const DeviceCsr<T>& a, const Layout& layout, const StoragePlan& plan) {
    auto stored =
        std::make_unique<RowMatrix<Layout>>(layout, a.nonzeros(), Remainder<T>{}, a.row_start, a.column, a.value);
    stored->block_threads = plan.block_threads;
    return stored;
}

}  // namespace krylite::KRYLITE_DEVICE
