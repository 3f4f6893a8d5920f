// A layout says which entries a row has; this one engine says what to do with their sum.
//
// A layout is a small struct of pointers that derives from `RowLayout` and has
//     for_entries(slot, visit)      calls visit(value, column) for each entry of the row in that slot
// It may replace the members of `RowLayout`, and may add `multiply_tile(first, count, x, y)` to vectorise on the CPU.
#pragma once

#include "sparse/coo.hpp"
#include "sparse/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Slots and rows may differ only within aligned tiles of this size.
constexpr Index tile_rows = 256;

template <class T>
struct RowLayout {
    using Scalar = T;
    /// Whether the GPU has kernels that also form inner products or take several vectors. Each costs build time.
    static constexpr bool fused = true;
    /// Whether several threads share a row. The layout then has `lanes` and `for_entries(slot, lane, visit)`.
    static constexpr bool has_lanes = false;
    static constexpr int rows_per_thread = 1;
    /// With 2, kernels keep to the registers that let the most threads run.
    static constexpr int full_blocks_per_multiprocessor = 1;

    Index rows;

    [[nodiscard]] KRYLITE_INLINE Index row_in(Index slot) const { return slot; }
    KRYLITE_INLINE void prefetch(Index /*slot*/, const T* /*x*/) const {}
};

/// y = alpha A x + beta w, and perhaps its inner products.
template <class T>
struct RowJob {
    Input<T> x;
    Vectors<T> y;
    T alpha = 1;
    T beta = 0;
    Input<T> w{};
    DotRequest<T> dots{};
    RemainderView<T> remainder{};

    [[nodiscard]] KRYLITE_INLINE T combined(T product, Entry i) const {
        return w ? alpha * product + beta * w[i] : alpha * product;
    }
};

struct RowEffort {
    Offset entries;
    int block_threads;
};

}  // namespace krylite::KRYLITE_DEVICE

#ifdef __CUDACC__
#include "sparse/cuda/row_engine.cuh"
#else
#include "sparse/cpu/row_engine.hpp"
#endif

namespace krylite::KRYLITE_DEVICE {

template <class Layout, class T = typename Layout::Scalar>
class RowMatrix : public StoredMatrix<T> {
public:
    /// `arrays` are those that the layout points into.
    template <class... Arrays>
    RowMatrix(Device& owner, const Layout& rows, Offset regular_places, Remainder<T> rest, const Arrays&... arrays)
        : StoredMatrix<T>(owner), layout(rows), remainder(std::move(rest)), arrays_{arrays.owner()...} {
        this->bytes = (arrays.bytes() + ... + remainder.entries.bytes());
        this->irregular = remainder.entries.row.size();
        this->places = regular_places + this->irregular;
    }

    void apply(Input<T> x, Vectors<T> y) override { run({x, y}); }
    void apply_and_add(T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) override {
        run({x, y, alpha, beta, beta == T(0) ? Input<T>{} : w});
    }
    void apply_and_dot(Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        if ((is_gpu && !Layout::fused) || x.shape.columns > 1) return Operator<T>::apply_and_dot(x, y, dots);
        run({.x = x, .y = y, .dots = dots});
    }
    void reserve(int columns) override { remainder.reserve(this->device, columns); }

    Layout layout;
    Remainder<T> remainder;
    int block_threads = 256;

private:
    void run(RowJob<T> job) {
        job.remainder = remainder.multiply(this->device, job.x);
        run_rows(this->device, layout, job, {this->places, block_threads});
    }

    std::vector<std::shared_ptr<void>> arrays_;
};

/// Whether the layout, whose entries must come by ascending column, gives row i of `a` exactly.
template <class Layout, class T>
KRYLITE_ON_DEVICE bool reproduces(const Layout& layout, const MatrixView<T>& a, Index i) {
    Offset k = a.begin(i);
    const Offset end = a.end(i);
    bool same = true;
    layout.for_entries(i, [&](T value, Index j) {
        if (value == T(0)) return;
        while (k < end && a.column[k] < j && a.value[k] == T(0)) ++k;
        same = same && k < end && a.column[k] == j && a.value[k] == value;
        ++k;
    });
    for (; k < end; ++k) same = same && a.value[k] == T(0);
    return same;
}

}  // namespace krylite::KRYLITE_DEVICE
