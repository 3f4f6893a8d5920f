// DIA: diagonals, with no indices. With half storage a lower diagonal reads its mirror, which is still in cache.
#include "core/algorithms.hpp"
#include "sparse/bfloat16.hpp"
#include "sparse/formats/diagonals.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// If `Bfloat16`, a diagonal holds the upper half of each float, and only the main one also has its lower half.
template <class T, bool Few, bool Bfloat16>
struct DiaLayout : DiagonalLayout<T, Few> {
    static constexpr int resident_blocks = Few ? 5 : 3;
    static constexpr int tiles_per_block = Few ? 2 : 1;
    static constexpr int tiles_with_dots = tiles_per_block;
    using DiagonalLayout<T, Few>::DiagonalLayout;

    using Value = std::conditional_t<Bfloat16, std::uint16_t, T>;
    Value* diagonal[DiagonalLayout<T, Few>::most] = {};  ///< each is indexed by row
    Value* lower_half = nullptr;

    [[nodiscard]] KRYLITE_ON_DEVICE T at(int d, Offset row) const {
        if constexpr (Bfloat16) {
            const std::uint32_t low = load(lower_half + row), mask = this->offset[d] == 0 ? 0xffff : 0;
            return float_of(std::uint32_t(load(diagonal[d] + row)) << 16 | (low & mask));
        } else {
            return load(diagonal[d] + row);
        }
    }
    KRYLITE_ON_DEVICE void set(int d, Index row, T value) const {
        if constexpr (Bfloat16) {
            diagonal[d][row] = Value(bits_of(value) >> 16);
            if (this->offset[d] == 0) lower_half[row] = Value(bits_of(value));
        } else {
            diagonal[d][row] = value;
        }
    }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        constexpr int batch = DiagonalLayout<T, Few>::batch;
        this->for_batches(row, [&](int first, const Index(&column)[batch]) {
            T value[batch];
            if constexpr (Bfloat16) {
                std::uint32_t word[batch];
                const std::uint32_t low = load(lower_half + row);
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b) word[b] = load(diagonal[lesser(first + b, this->count - 1)] + row);
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b)
                    value[b] = float_of((word[b] << 16 | (this->offset[first + b] == 0 ? low : 0)) *
                                        (first + b < this->count));
            } else {
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b) value[b] = first + b < this->count ? at(first + b, row) : T(0);
            }
            visit_batch(visit, value, column);
        });
    }
    KRYLITE_ON_DEVICE void multiply_tile(Index first, Index rows, const T* x, T* __restrict y) const {
        this->sweep_tile(first, rows, [&](int d, Offset row) { return at(d, row); }, x, y);
    }
};

template <class T, bool Few, bool Bfloat16>
struct DiaMatrix : RowMatrix<DiaLayout<T, Few, Bfloat16>> {
    using RowMatrix<DiaLayout<T, Few, Bfloat16>>::RowMatrix;

    bool is_half = false;

    bool absorb(const Device& device, const Diagonal<T>& scale) override {
        if (is_half || Bfloat16) return false;
        const DiaLayout<T, Few, Bfloat16> dia = this->layout;
        device.for_each(dia.rows, [=] KRYLITE_FN(Index i) {
            for (int d = 0; d < dia.count; ++d) dia.set(d, i, dia.at(d, i) * scale[{dia.column_on(d, i), 0}]);
        });
        this->remainder.absorb(device, scale);
        return true;
    }
};

/// Gives each stored diagonal its memory. Those in `mirrored` share their opposite's, with zeros before its start.
template <class T, bool Few, bool Bfloat16>
auto place_diagonals(const Device& device, DiaLayout<T, Few, Bfloat16>& dia, const std::vector<Index>& offsets,
                     std::uint64_t mirrored) {
    using Value = typename DiaLayout<T, Few, Bfloat16>::Value;
    Offset size = Bfloat16 ? stride_for(dia.rows) : 0;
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
    device.require(double(size) * sizeof(Value), "DIA, with its padding (try storage.format=auto),");
    Array<Value> values = device.zeros<Value>(size);
    dia.lower_half = values.data();
    for (int d = 0; d < dia.count; ++d) dia.diagonal[d] = values.data() + place[d];
    return values;
}

template <bool Few, bool Bfloat16, class T>
Stored<T> store_dia_as(const Device& device, const DeviceCsr<T>& matrix, const StoragePlan& plan) {
    const MatrixView<T> a = matrix.view();
    std::uint64_t mirrored = 0;
    for (std::size_t d = 0; plan.values == ValueStorage::half && a.rows == a.columns && d < plan.diagonals.size();
         ++d) {
        const Index offset = plan.diagonals[d];
        if (offset < 0 && std::ranges::binary_search(plan.diagonals, -offset)) mirrored |= std::uint64_t{1} << d;
    }
    DiaLayout<T, Few, Bfloat16> dia(matrix, plan.diagonals);
    const auto values = place_diagonals(device, dia, plan.diagonals, mirrored);

    // With four threads to a row, a GPU takes whole sectors of both the rows and the diagonals.
    constexpr int lanes = is_gpu && !Few ? 4 : 1;
    const Array<Index> misfits = tabulate<Index>(device, a.rows, [] KRYLITE_FN(Index) { return Remainder<T>::none; });
    Index* misfit = misfits.data();
    const auto fill = [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        int d = 0;
        for (Offset k = a.begin(i) + thread % lanes, end = a.end(i); k < end; k += lanes) {
            const Index j = a.column[k];
            while (d < dia.count && dia.offset[d] < j - i) ++d;
            if (d == dia.count || dia.offset[d] != j - i) {
                if (!(a.value[k] == T(0))) post(misfit + i, 0);
            } else if ((mirrored >> d & 1) == 0 || a.length(j) <= 1) {
                // A row that a boundary condition cut down to its diagonal leaves its places to its neighbours.
                dia.set(d, i, a.value[k]);
            }
        }
    };
    const auto check_mirrors = [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        const bool is_full = a.length(i) == dia.count;
        for (auto d = int(thread % lanes); d < dia.count; d += lanes) {
            const auto j = Index(unsigned(i) + unsigned(dia.offset[d]));
            const Offset guess = a.begin(i) + d;
            const T entry = is_full && a.column[guess] == j ? a.value[guess] : a.at(i, j);
            if (!(dia.at(d, i) == entry)) post(misfit + i, 0);
        }
    };
    device.for_each(Offset{a.rows} * lanes, fill, matrix.walk() / lanes);
    if (mirrored != 0 || Bfloat16) device.for_each(Offset{a.rows} * lanes, check_mirrors, matrix.walk() / lanes);
    auto remainder = remainder_of(device, matrix, misfits, true, plan.irregular_share);
    if (!remainder) return nullptr;
    auto stored = std::make_unique<DiaMatrix<T, Few, Bfloat16>>(dia, Offset{a.rows} * dia.count, *remainder, values);
    stored->is_half = mirrored != 0;

    return stored;
}

}  // namespace

template <class T>
Stored<T> store_dia(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    const bool few = plan.diagonals.size() <= few_diagonals;
    if constexpr (std::is_same_v<T, float>) {
        if (plan.is_bfloat16)
            return few ? store_dia_as<true, true>(device, a, plan) : store_dia_as<false, true>(device, a, plan);
    }
    return few ? store_dia_as<true, false>(device, a, plan) : store_dia_as<false, false>(device, a, plan);
}

KRYLITE_INSTANTIATE(store_dia)

}  // namespace krylite::KRYLITE_DEVICE
