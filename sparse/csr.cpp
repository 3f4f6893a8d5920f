// CSR, with 1 to 32 threads on each row.
#include "sparse/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct CsrLayout : RowLayout<T> {
    static constexpr bool has_lanes = true;

    MatrixView<T> a;
    int lanes;

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit visit) const {
        for (Offset k = a.begin(row), end = a.end(row); k < end; ++k) visit(a.value[k], a.column[k]);
    }

    /// Loads go out four at a time, so that their waits overlap.
    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, int lane, Visit visit) const {
        constexpr int batch = 4;
        const Offset first = load(a.row_start + row);
        const auto length = Index(load(a.row_start + row + 1) - first);
        for (Index k = lane; k < length; k += batch * lanes) {
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) {
                const bool within = k + b * lanes < length;
                const Offset at = first + (within ? k + b * lanes : k);
                visit(within ? load(a.value + at) : T(0), load(a.column + at));
            }
        }
    }
};

}  // namespace

template <class T>
Stored<T> store_csr(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    auto stored =
        std::make_unique<RowMatrix<CsrLayout<T>>>(device, CsrLayout<T>{{a.rows}, a.view(), plan.lanes}, a.nonzeros(),
                                                  Remainder<T>{}, a.row_start, a.column, a.value);
    stored->block_threads = plan.block_threads;
    return stored;
}

KRYLITE_INSTANTIATE_FORMAT(store_csr)

}  // namespace krylite::KRYLITE_DEVICE
