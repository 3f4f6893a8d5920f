// Block Jacobi: the exact inverses of the diagonal blocks.
//
// Applying it moves two vectors, and as many more as a block has columns. Inner products share that one pass.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "precond/gauss_jordan.hpp"
#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int usual_block = 4;

template <class T>
KRYLITE_INLINE void exchange(T& a, T& b) {
    const T kept = a;
    a = b;
    b = kept;
}

/// The diagonal block that begins at row `first`.
template <class T>
struct Square {
    T* corner;
    Offset stride;
    Index first;
    int size;

    KRYLITE_INLINE T& operator()(int i, int j) const { return corner[j * stride + i]; }

    /// Gauss-Jordan elimination in place, with partial pivoting. Returns false if the block is singular.
    [[nodiscard]] KRYLITE_ON_DEVICE bool invert(const MatrixView<T>& a) const {
        const Square& b = *this;
        int origin[largest_block], partner[largest_block];
        for (int i = 0; i < size; ++i) origin[i] = i;
        for (int k = 0; k < size; ++k) {
            const int p = pivot_row(k);
            partner[k] = p;
            exchange(origin[k], origin[p]);
            for (int j = 0; j < size; ++j) exchange(b(k, j), b(p, j));
            // A pivot is held against the entry that it came from, so the units of other rows and columns do not count.
            const double noise = 4 * size * epsilon<T> * magnitude(a.at(first + origin[k], first + k));
            if (!(magnitude(b(k, k)) > noise)) return false;
            eliminate(k);
        }
        for (int k = size - 1; k >= 0; --k) {
            for (int i = 0; i < size; ++i) exchange(b(i, k), b(i, partner[k]));
        }
        return all_finite();
    }

    [[nodiscard]] KRYLITE_ON_DEVICE int pivot_row(int k) const {
        int best = k;
        for (int i = k + 1; i < size; ++i) best = magnitude((*this)(i, k)) > magnitude((*this)(best, k)) ? i : best;
        return best;
    }

    KRYLITE_ON_DEVICE void eliminate(int k) const {
        const Square& b = *this;
        const T inverse = T(1) / b(k, k);
        // Each entry is made from those in the pivot's row and column, so these change last.
        for (int row = 1; row <= size; ++row) {
            const int i = (k + row) % size;
            for (int j = k + 1; j < size; ++j) b(i, j) = after_gauss_jordan_step(b, k, inverse, i, j);
            for (int j = 0; j <= k; ++j) b(i, j) = after_gauss_jordan_step(b, k, inverse, i, j);
        }
    }

    [[nodiscard]] KRYLITE_ON_DEVICE bool all_finite() const {
        for (int k = 0; k < size * size; ++k) {
            if (!is_finite((*this)(k % size, k / size))) return false;
        }
        return true;
    }

    KRYLITE_ON_DEVICE void invert_diagonal_only(const MatrixView<T>& a) const {
        for (int i = 0; i < size; ++i) {
            const T inverse = T(1) / a.at(first + i, first + i);
            for (int j = 0; j < size; ++j) (*this)(i, j) = 0;
            (*this)(i, i) = is_finite(inverse) ? inverse : T(1);
        }
    }
};

/// Vector j holds column j of every block, so neighbouring rows read neighbouring numbers.
template <class T>
struct Squares {
    Vectors<T> values;

    [[nodiscard]] KRYLITE_INLINE Square<T> around(Index row) const {
        const Index first = row - row % values.shape.columns;
        return {values.data + first, values.stride, first, lesser(values.shape.columns, values.shape.rows - first)};
    }
    [[nodiscard]] KRYLITE_INLINE T times(Input<T> x, Entry i) const {
        const Square<T> block = around(i.row);
        const T* part = x.column(i.column) + block.first;
        T sum = 0;
        KRYLITE_UNROLL(4)
        for (int j = 0; j < block.size; ++j) sum += block(i.row - block.first, j) * part[j];
        return sum;
    }
};

template <class T>
struct BlockJacobi : Preconditioner<T> {
    Block<T> inverses;

    explicit BlockJacobi(Block<T> values) : inverses(std::move(values)) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const Squares<T> m{inverses.view};
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) { y[i] = m.times(x, i); });
    }

    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        const Squares<T> m{inverses.view};
        const Input<T> u = dots.u;
        const Input<T> v = dots.v;
        if (!v) {
            return sum_entries(device, y.shape, dots.only_uy(), [=] KRYLITE_FN(Entry i) {
                const T product = m.times(x, i);
                y[i] = product;
                return inner(u[i], product);
            });
        }
        sum_entries(device, y.shape, dots.result, [=] KRYLITE_FN(Entry i) {
            const T product = m.times(x, i);
            y[i] = product;
            return Dots<T>::of(product, u[i], v[i]);
        });
    }
};

template <class T>
int block_size_for(const SetupContext<T>& given) {
    if (!block_size_option.is_auto(given.options)) return block_size_option.integer(given.options);
    const int own = given.matrix.node_size(given.device);
    return own > 1 ? own : usual_block;
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_block_jacobi(const SetupContext<T>& given) {
    const Device& device = given.device;
    const MatrixView<T> a = given.matrix.a.view();
    const int size = block_size_for(given);
    given.choose(block_size_option, std::to_string(size));
    device.require(double(a.rows) * size * sizeof(T), "the blocks of block Jacobi");
    const Block<T> values = device.block<T>({a.rows, size});
    const Squares<T> squares{values.view};
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        const Square<T> block = squares.around(i);
        for (Offset k = a.from_column(i, block.first); k < a.end(i) && a.column[k] - block.first < block.size; ++k) {
            block(i - block.first, a.column[k] - block.first) = a.value[k];
        }
    });
    const double singular = device.sum(
        divide_up(a.rows, size),
        [=] KRYLITE_FN(Index k) {
            const Square<T> block = squares.around(k * size);
            if (block.invert(a)) return 0.0;
            block.invert_diagonal_only(a);
            return 1.0;
        },
        double(size) * size * sizeof(T));
    if (singular > 0) {
        given.note(fmt::format("block Jacobi took the diagonal, with 1 for a zero, of {} singular blocks", singular));
    }
    return std::make_unique<BlockJacobi<T>>(values);
}

}  // namespace

PreconditionerKind block_jacobi_preconditioner() {
    return {.options = {block_size_option}, .make = [](const auto& given) { return make_block_jacobi(given); }};
}

}  // namespace krylite::KRYLITE_DEVICE
