// Stencil: each row names a kind, and a table gives the diagonals of each kind. It does for a grid with parts cut out,
// whose diagonals shift from line to line, what DIA does for a whole one. Values are in the table, or else by row.
#include "sparse/formats/repeats.hpp"
#include "sparse/formats/row_engine.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

struct alignas(8) Arm {
    static constexpr Index padding = -1;
    static constexpr Index mirrored = 1 << 30;  ///< the value is kept by the row at the arm's far end

    Index offset;
    Index place;  ///< which of a row's stored values
};

template <class T, bool InTable>
struct StencilLayout : RowLayout<T> {
    static constexpr int batch = 7;
    static constexpr int resident_blocks = InTable ? 8 : 5;

    Index width;  ///< a multiple of the batch
    const Index* kind;
    const Arm* arms;
    const T* values;
    Offset stride;

    [[nodiscard]] KRYLITE_ON_DEVICE const T* values_of(Arm arm) const {
        return values + (arm.place & (Arm::mirrored - 1)) * stride;
    }

    template <class Visit>
    KRYLITE_ON_DEVICE void for_entries(Index row, Visit&& visit) const {
        const Offset start = Offset{load(kind + row)} * width;
        KRYLITE_UNROLL(1)
        for (Index first = 0; first < width; first += batch) {
            Index column[batch];
            [[maybe_unused]] T value[batch];
            KRYLITE_UNROLL(batch)
            for (int b = 0; b < batch; ++b) {
                const Arm arm = arms[start + first + b];
                const auto j = Index(lesser(unsigned(row) + unsigned(arm.offset), unsigned(this->columns - 1)));
                column[b] = j;
                if (!InTable)
                    value[b] = arm.place < 0 ? T(0) : load(values_of(arm) + (arm.place < Arm::mirrored ? row : j));
            }
            if constexpr (InTable) {
                visit_batch(visit, values + start + first, column);
            } else {
                visit_batch(visit, value, column);
            }
        }
    }
    /// Adds a batch of arms, from the k-th on, to a run of rows on the CPU. If it can, it does so in one pass.
    KRYLITE_ON_DEVICE void add_batch(Offset k, Index start, Index length, const T* x, T* __restrict y) const {
        Offset shift[batch], own[batch];
        bool is_whole = true;
        for (int b = 0; b < batch; ++b) {
            const Arm arm = arms[k + b];
            shift[b] = Offset{start} + arm.offset;
            own[b] = InTable
                         ? k + b
                         : (arm.place & (Arm::mirrored - 1)) * stride + (arm.place < Arm::mirrored ? start : shift[b]);
            is_whole = is_whole && arm.place >= 0 && shift[b] >= 0 && shift[b] + length <= this->columns;
        }
        const auto term = [&](int b, Offset i) { return values[own[b] + (InTable ? 0 : i)] * x[shift[b] + i]; };
        for (Offset i = 0, end = is_whole ? length : 0; i < end; ++i) {
            T sum = y[i];
            for (int b = 0; b < batch; ++b) sum += term(b, i);
            y[i] = sum;
        }
        for (int b = 0; b < batch && !is_whole; ++b) {
            const Offset end = arms[k + b].place < 0 ? 0 : lesser<Offset>(length, this->columns - shift[b]);
            for (Offset i = greater<Offset>(0, -shift[b]); i < end; ++i) y[i] += term(b, i);
        }
    }
    KRYLITE_ON_DEVICE void multiply_tile(Index first, Index count, const T* x, T* __restrict y) const {
        // Neighbouring kinds lie far apart in the table, so the next tile's are fetched now.
        for (Offset i = Offset{first} + count; i < lesser<Offset>(this->rows, Offset{first} + 2 * count); ++i) {
            if (kind[i] == kind[i - 1]) continue;
            prefetch(arms + Offset{kind[i]} * width);
            prefetch(arms + Offset{kind[i]} * width + batch - 1);
            if (InTable) {
                prefetch(values + Offset{kind[i]} * width);
                prefetch(values + Offset{kind[i]} * width + batch - 1);
            }
        }
        multiply_runs(*this, first, count, x, y, [&](Index start, Index length, T* __restrict part) {
            for (Index i = 0; i < length; ++i) part[i] = 0;
            for (Offset k = Offset{kind[start]} * width, last = k + width; k < last; k += batch)
                add_batch(k, start, length, x, part);
        });
    }
};

/// Says where the value of each entry is kept.
struct ArmFinder {
    PatternView a;
    Index width, stored;
    bool half;

    [[nodiscard]] KRYLITE_ON_DEVICE Index length(Index i) const { return a.length(i) <= width ? a.length(i) : 0; }
    [[nodiscard]] KRYLITE_ON_DEVICE Offset first_stored(Index i) const {
        return half ? a.from_column(i, i) : a.begin(i);
    }
    /// Of position k, given first_stored(i).
    [[nodiscard]] KRYLITE_ON_DEVICE Arm arm(Index i, Offset k, Offset first) const {
        const Index j = a.column[k];
        const Offset place = k >= first ? k - first : a.find(j, i) - first_stored(j);
        if (place < 0 || place >= stored) return {0, Arm::padding};
        return {j - i, Index(place) + (k >= first ? 0 : Arm::mirrored)};
    }
};

/// A mirrored value's place depends on the shape of the row that keeps it, so half storage hashes those too.
Array<Index> hashes_of_shapes(const Device& device, const ArmFinder& finder) {
    const PatternView a = finder.a;
    Array<Index> shapes = tabulate<Index>(
        device, a.rows,
        [=] KRYLITE_FN(Index i) {
            RowHash hash;
            const Index* column = a.column + a.begin(i);
            for (Index k = 0, length = finder.length(i); k < length; ++k) hash.add(column[k] - i);
            return hash.value();
        },
        4.0 * finder.width);
    if (!finder.half) return shapes;
    const Index* shape = shapes.data();
    return tabulate<Index>(
        device, a.rows,
        [=] KRYLITE_FN(Index i) {
            RowHash hash;
            hash.add(shape[i]);
            for (Offset k = a.begin(i), end = lesser(k + finder.width, finder.first_stored(i)); k < end; ++k)
                hash.add(shape[a.column[k]]);
            return hash.value();
        },
        2.0 * finder.width);
}

template <class T>
void fill_by_row(const Device& device, const DeviceCsr<T>& matrix, const ArmFinder& finder, const Array<T>& values) {
    const Offset stride = stride_for(matrix.rows);
    const MatrixView<T> a = matrix.view();
    T* value = values.data();
    device.for_each(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            const Offset first = finder.first_stored(i);
            for (Index k = 0; k < finder.stored; ++k)
                value[k * stride + i] = first + k < a.end(i) ? a.value[first + k] : T(0);
        },
        matrix.walk());
}

template <class T>
void fill_by_kind(const Device& device, const MatrixView<T>& a, const ArmFinder& finder, const Index* example,
                  const Array<T>& values) {
    T* value = values.data();
    device.for_each(values.size(), [=] KRYLITE_FN(Offset e) {
        const Index i = example[e / finder.width];
        value[e] = e % finder.width < finder.length(i) ? a.value[a.begin(i) + e % finder.width] : T(0);
    });
}

template <bool InTable, class T>
Stored<T> store_stencil_as(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    using Layout = StencilLayout<T, InTable>;
    const auto width = Index(round_up(plan.width, Layout::batch));
    const ArmFinder finder{a.pattern(), width, InTable ? width : plan.stored_width,
                           plan.values == ValueStorage::half && a.rows == a.columns};
    const RowKinds kinds = kinds_of(
        device, InTable ? hashes_of_rows(device, a, width) : hashes_of_shapes(device, finder), 1024 + a.rows / 8);
    const Index* example = kinds.example.data();
    const Array<Arm> arms = tabulate<Arm>(device, kinds.example.size() * width, [=] KRYLITE_FN(Offset e) {
        const Index i = example[e / width];
        if (e % width >= finder.length(i)) return Arm{0, Arm::padding};
        return finder.arm(i, finder.a.begin(i) + e % width, finder.first_stored(i));
    });
    const Array<T> values = device.array<T>(InTable ? arms.size() : stride_for(a.rows) * finder.stored);
    const Layout layout{{a.rows, a.columns}, width, kinds.kind.data(), arms.data(), values.data(), stride_for(a.rows)};
    const auto fill = [finder, examples = kinds.example, values](const Device& device, const DeviceCsr<T>& fresh) {
        const ArmFinder of_fresh{fresh.pattern(), finder.width, finder.stored, finder.half};
        if (InTable) {
            fill_by_kind(device, fresh.view(), of_fresh, examples.data(), values);
        } else {
            fill_by_row(device, fresh, of_fresh, values);
        }
    };
    return store_if_it_fits(device, a, layout, plan, Offset{a.rows} * plan.width, fill, kinds.kind, arms, values);
}

}  // namespace

template <class T>
Stored<T> store_stencil(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    return plan.values == ValueStorage::table ? store_stencil_as<true>(device, a, plan)
                                              : store_stencil_as<false>(device, a, plan);
}

KRYLITE_INSTANTIATE(store_stencil)

}  // namespace krylite::KRYLITE_DEVICE
