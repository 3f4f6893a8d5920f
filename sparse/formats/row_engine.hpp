// The sparse matrix-vector product (SpMV) of every format that works row by row.
//
// A format supplies a layout, which says what entries a row has. The engine sums each row, adds the row's part of the
// COO remainder, and in the same pass scales the result, relaxes with it or takes its inner products.
//
// A layout is a small struct of pointers that derives from `RowLayout` and has
//     for_entries(slot, visit)      calls visit(value, column) for each entry of the row in that slot
// A slot is a row's place in storage, and is the row's own number unless the layout sorts its rows. A layout may
// replace the members of `RowLayout`, and may add `multiply_tile(first, count, x, y)` to vectorise on the CPU.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/formats/coo.hpp"
#include "sparse/formats/storage.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Rows are multiplied in aligned tiles of this size, so a layout may reorder them only within a tile.
constexpr Index tile_rows = 256;

template <class T>
struct RowLayout {
    using Scalar = T;
    /// Whether to build the GPU kernels that also form inner products or take several vectors. They cost build time.
    static constexpr bool has_fused_kernels = true;
    /// Whether several GPU threads, the lanes, share a row. The layout then sets `lanes`, and has
    /// `for_entries(slot, lane, visit)` for one lane's share.
    static constexpr bool has_lanes = false;
    static constexpr int lanes = 1;

    // The shape of a GPU launch, in which a tile is the rows that one block of threads takes at once.
    static constexpr int block_threads = 256;
    static constexpr int resident_blocks = 4;  ///< on a multiprocessor, which sets the registers of each thread
    static constexpr int tiles_per_block = 1;  ///< more where one tile is too little work for a block
    static constexpr int tiles_with_dots = 1;  ///< the same, in a kernel that forms inner products

    Index rows, columns;

    [[nodiscard]] KRYLITE_INLINE Index row_in(Index slot) const { return slot; }
};

/// The `visit` with which a GPU thread sums its share of a row of A x.
template <class T>
struct RowSum {
    const T* x;
    T sum = 0;

    KRYLITE_ON_DEVICE void operator()(T value, Index j) { sum += value * load(x + j); }
};

/// Layouts hand over entries in batches. Any visitor but `RowSum` just takes them one by one.
template <class Visit, class Values, int Count>
KRYLITE_ON_DEVICE void visit_batch(Visit& visit, const Values& value, const Index (&column)[Count]) {
    KRYLITE_UNROLL(Count)
    for (int b = 0; b < Count; ++b) visit(value[b], column[b]);
}

/// Starts all of a batch's loads before it uses any, so that their waits overlap; `zero_after` holds the compiler to
/// that. `Values` is an array whose loads are under way, or a pointer to values in cache, which are best read after x.
template <class T, class Values, int Count>
KRYLITE_ON_DEVICE void visit_batch(RowSum<T>& row, const Values& value, const Index (&column)[Count]) {
    T x[Count];
    KRYLITE_UNROLL(Count)
    for (int b = 0; b < Count; ++b) x[b] = load(row.x + column[b]);
    if constexpr (std::is_pointer_v<Values>) {
        const T* cached = value + zero_after(x);
        KRYLITE_UNROLL(Count)
        for (int b = 0; b < Count; ++b) row.sum += load(cached + b) * x[b];
    } else {
        row.sum += T(Real<T>(zero_after(x) & zero_after(value)));
        KRYLITE_UNROLL(Count)
        for (int b = 0; b < Count; ++b) row.sum += value[b] * x[b];
    }
}

/// What one pass over the rows computes:
///     y = alpha A x + beta w                   where an empty w counts as zero, or
///     y = x + diagonal (alpha A x + beta w)    a step of relaxation, if `diagonal` is given.
/// A plain y = A x may also ask for the inner products `dots`.
template <class T>
struct RowProduct {
    Input<T> x;
    Vectors<T> y;
    T alpha = 1;
    T beta = 0;
    Input<T> w{};
    const T* diagonal = nullptr;
    DotRequest<T> dots{};
    RemainderView<T> remainder{};

    /// y[i], given (A x)[i]. Nesting the two tests would cost a GPU's plain product up to 6%.
    [[nodiscard]] KRYLITE_INLINE T result(T product, Entry i) const {
        const T sum = w ? alpha * product + beta * w[i] : alpha * product;
        return diagonal != nullptr ? x[i] + diagonal[i.row] * sum : sum;
    }

    /// `result` as a function of the product alone, so that a kernel can load w, x and the diagonal before the row.
    struct Epilogue {
        T factor, rest;
        KRYLITE_INLINE T operator()(T product) const { return factor * product + rest; }
    };
    [[nodiscard]] KRYLITE_INLINE Epilogue epilogue_of(Entry i) const {
        if (!w) return {alpha, T(0)};
        if (diagonal == nullptr) return {alpha, beta * w[i]};
        return {diagonal[i.row] * alpha, x[i] + diagonal[i.row] * (beta * w[i])};
    }
};

}  // namespace krylite::KRYLITE_DEVICE

#ifdef __CUDACC__
#include "sparse/formats/cuda/row_engine.cuh"
#else
#include "sparse/formats/cpu/row_engine.hpp"
#endif

namespace krylite::KRYLITE_DEVICE {

/// A layout and its remainder as an operator.
template <class Layout, class T = typename Layout::Scalar>
class RowMatrix : public StoredMatrix<T> {
public:
    /// Keeps alive the `arrays` that the layout points into. `regular_places` counts its entries and their padding.
    template <class... Arrays>
    RowMatrix(const Layout& rows, Offset regular_places, Remainder<T> rest, const Arrays&... arrays)
        : layout(rows), remainder(std::move(rest)), arrays_{arrays.owner()...} {
        this->bytes = (arrays.bytes() + ... + remainder.entries.bytes());
        this->irregular = remainder.entries.row.size();
        this->places = regular_places + this->irregular;
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override { run(device, {x, y}); }
    void apply_and_add(const Device& device, T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) override {
        run(device, {.x = x, .y = y, .alpha = alpha, .beta = beta, .w = beta == T(0) ? Input<T>{} : w});
    }
    void relax(const Device& device, Input<T> x, Input<T> b, const T* d, Real<T> weight, Vectors<T> y) override {
        run(device, {.x = x, .y = y, .alpha = T(-weight), .beta = T(weight), .w = b, .diagonal = d});
    }
    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        if ((is_gpu && !Layout::has_fused_kernels) || x.shape.columns > 1)
            return Operator<T>::apply_and_dot(device, x, y, dots);
        run(device, {.x = x, .y = y, .dots = dots});
    }
    void reserve(const Device& device, int columns) override { remainder.reserve(device, columns); }
    [[nodiscard]] DeviceCsr<T> to_csr(const Device& device) const override {
        const Layout regular = layout;
        const RemainderView<T> rest{remainder.marks.data(), {}, remainder.replaces};
        const Index* row = remainder.entries.row.data();
        const Index* column = remainder.entries.column.data();
        const T* value = remainder.entries.value.data();
        const Offset count = remainder.entries.row.size();
        return collect_rows<T>(
            device, regular.rows, regular.columns, [=] KRYLITE_FN(Index slot, RowWriter<T> & writer) {
                const Index i = regular.row_in(slot);
                writer.begin(i);
                if (!rest.has(i) || !rest.replaces)
                    regular.for_entries(slot, [&](T entry, Index j) { writer.add(entry, j); });
                for (Offset k = first_not_below(row, Offset{0}, count, i); k < count && row[k] == i; ++k)
                    writer.add(value[k], column[k]);
            });
    }

    bool update_values(const Device& device, const DeviceCsr<T>& a) override {
        if (!fill_values) return false;
        fill_values(device, a);
        if (still_fits && !still_fits(device, a)) return false;
        remainder.update_values(device, a);
        return true;
    }

    /// Writes new values into the layout. Empty if the format must be built anew for them.
    std::function<void(const Device&, const DeviceCsr<T>&)> fill_values;
    /// Whether the layout then holds them exactly. Empty if it does for any values.
    std::function<bool(const Device&, const DeviceCsr<T>&)> still_fits;
    Layout layout;
    Remainder<T> remainder;
    int block_threads = 256;  ///< for a layout with lanes

private:
    void run(const Device& device, RowProduct<T> job) {
        job.remainder = remainder.multiply(device, job.x);
        run_rows(device, layout, job, this->places, block_threads);
    }

    std::vector<std::shared_ptr<void>> arrays_;
};

/// Whether the layout, whose entries must come by ascending column, gives row i of `a` exactly, zeros aside.
template <class Layout, class T>
KRYLITE_ON_DEVICE bool reproduces(const Layout& layout, const MatrixView<T>& a, Index i) {
    Offset k = a.begin(i);
    const Offset end = a.end(i);
    bool same = true;
    layout.for_entries(i, [&](T value, Index j) {
        const bool is_next = k < end && a.column[k] == j && a.value[k] == value;
        same = same && (is_next || value == T(0));
        k += is_next ? 1 : 0;
    });
    for (; k < end; ++k) same = same && a.value[k] == T(0);
    return same;
}

/// For `remainder_of`: 0 for each row that the layout gets wrong, and `none` for the others.
template <class Layout, class T>
Array<Index> misfits_of(const Device& device, const DeviceCsr<T>& matrix, const Layout& layout) {
    const MatrixView<T> a = matrix.view();
    return tabulate<Index>(
        device, a.rows, [=] KRYLITE_FN(Index i) { return reproduces(layout, a, i) ? Remainder<T>::none : 0; },
        matrix.walk());
}

/// Whether the layout gives all rows exactly, but for those that `marks` puts in the remainder.
template <class Layout, class T>
bool has_no_more_misfits(const Device& device, const DeviceCsr<T>& matrix, const Layout& layout,
                         const unsigned* marks) {
    const MatrixView<T> a = matrix.view();
    const RemainderView<T> rest{marks, {}, true};
    return !find_first(
        device, a.rows, [=] KRYLITE_FN(Index i) { return !rest.has(i) && !reproduces(layout, a, i); }, matrix.walk());
}

/// For a layout that was guessed from a sample of the rows. fill(device, a) gives it values, and each row that it then
/// gets wrong goes to the remainder, so a poor guess costs no accuracy. Null if the plan allows no remainder so large.
template <class Layout, class T, class Fill, class... Arrays>
Stored<T> store_if_it_fits(const Device& device, const DeviceCsr<T>& a, const Layout& layout, const StoragePlan& plan,
                           Offset places, const Fill& fill, const Arrays&... arrays) {
    fill(device, a);
    const auto remainder = remainder_of(device, a, misfits_of(device, a, layout), true, plan.irregular_share);
    if (!remainder) return nullptr;
    auto stored = std::make_unique<RowMatrix<Layout>>(layout, places, *remainder, arrays...);
    stored->fill_values = fill;
    stored->still_fits = [layout, marks = remainder->marks](const Device& device, const DeviceCsr<T>& fresh) {
        return has_no_more_misfits(device, fresh, layout, marks.data());
    };
    return stored;
}

}  // namespace krylite::KRYLITE_DEVICE
