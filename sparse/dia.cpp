// DIA: diagonals, with no indices. With half storage a lower diagonal reads its mirror, which is still in cache.
#include "core/algorithms.hpp"
#include "sparse/diagonals.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T, bool Few>
struct DiaLayout : DiagonalLayout<T, Few> {
    static constexpr int resident_blocks = Few ? 5 : 3;
    static constexpr int tiles_per_block = Few ? 2 : 1;
    static constexpr int tiles_per_sum = tiles_per_block;
    using DiagonalLayout<T, Few>::DiagonalLayout;

    T* diagonal[DiagonalLayout<T, Few>::most] = {};  ///< each is indexed by row

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        constexpr int batch = DiagonalLayout<T, Few>::batch;
        this->for_batches(row, [&](int first, const Index(&column)[batch]) {
            T value[batch];
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) value[b] = first + b < this->count ? load(diagonal[first + b] + row) : T(0);
            visit_batch(visit, value, column);
        });
    }
    KRYLITE_INLINE void multiply_tile(Index first, Index rows, const T* x, T* __restrict y) const {
        this->sweep_tile(first, rows, [&](int d, Offset row) { return diagonal[d][row]; }, x, y);
    }
};

template <class T, bool Few>
struct DiaMatrix : RowMatrix<DiaLayout<T, Few>> {
    using RowMatrix<DiaLayout<T, Few>>::RowMatrix;

    bool is_half = false;

    bool absorb(const Diagonal<T>& scale) override {
        if (is_half) return false;
        const DiaLayout<T, Few> dia = this->layout;
        this->device.for_each(dia.rows, [=] KRYLITE_FN(Index i) {
            for (int d = 0; d < dia.count; ++d) dia.diagonal[d][i] *= scale[{dia.column_on(d, i), 0}];
        });
        T* value = this->remainder.entries.value.data();
        const Index* column = this->remainder.entries.column.data();
        this->device.for_each(this->irregular, [=] KRYLITE_FN(Offset k) { value[k] *= scale[{column[k], 0}]; });
        return true;
    }
};

/// Gives each stored diagonal its memory. Those in `mirrored` share their opposite's, with zeros before its start.
template <class T, bool Few>
Array<T> place_diagonals(Device& device, DiaLayout<T, Few>& dia, const std::vector<Index>& offsets,
                         std::uint64_t mirrored) {
    Offset size = 0;
    std::vector<Offset> place(dia.count);
    const auto opposite = [&](int d) { return std::ranges::find(offsets, -offsets[d]) - offsets.begin(); };
    for (int d = dia.count - 1; d >= 0; --d) {
        if ((mirrored >> d & 1) != 0) {
            place[d] = place[opposite(d)] + offsets[d];
        } else {
            place[d] = size + (mirrored != 0 ? round_up(greater(offsets[d], 0), 32) : 0);
            size = place[d] + stride_for(dia.rows);
        }
    }
    device.require(double(size) * sizeof(T), "DIA, with its padding (try storage.format=auto),");
    const Array<T> values = device.zeros<T>(size);
    for (int d = 0; d < dia.count; ++d) dia.diagonal[d] = values.data() + place[d];
    return values;
}

template <bool Few, class T>
Stored<T> store_dia_as(Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const MatrixView<T> a = matrix.view();
    std::uint64_t mirrored = 0;
    for (std::size_t d = 0; plan.values == "half" && a.rows == a.columns && d < plan.diagonals.size(); ++d) {
        const Index offset = plan.diagonals[d];
        if (offset < 0 && std::ranges::binary_search(plan.diagonals, -offset)) mirrored |= std::uint64_t{1} << d;
    }
    DiaLayout<T, Few> dia(matrix, plan.diagonals);
    const Array<T> values = place_diagonals(device, dia, plan.diagonals, mirrored);

    device.for_each(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            int d = 0;
            for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
                const Index j = a.column[k];
                while (d < dia.count && dia.offset[d] < j - i) ++d;
                if (d == dia.count) break;
                // A row that a boundary condition cut down to its diagonal leaves its places to its neighbours.
                if (dia.offset[d] == j - i && ((mirrored >> d & 1) == 0 || a.length(j) <= 1))
                    dia.diagonal[d][i] = a.value[k];
            }
        },
        matrix.walk());
    auto remainder = misfits_of(device, matrix, dia, plan);
    if (!remainder) return nullptr;
    auto stored = std::make_unique<DiaMatrix<T, Few>>(device, dia, Offset{a.rows} * dia.count, *remainder, values);
    stored->is_half = mirrored != 0;

    return stored;
}

}  // namespace

template <class T>
Stored<T> store_dia(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    return plan.diagonals.size() <= few_diagonals ? store_dia_as<true>(device, a, plan)
                                                  : store_dia_as<false>(device, a, plan);
}

KRYLITE_INSTANTIATE_FORMAT(store_dia)

}  // namespace krylite::KRYLITE_DEVICE
