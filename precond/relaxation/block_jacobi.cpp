// Block Jacobi: the exact inverses of the diagonal blocks.
//
// Applying it moves two vectors, and as many more as a block has columns. Inner products share that one pass.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "precond/relaxation/dense_block.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int usual_block = 4;

/// Vector j holds column j of every block, so neighbouring rows read neighbouring numbers.
template <class T>
struct Squares {
    Vectors<T> values;

    [[nodiscard]] KRYLITE_INLINE DenseBlock<T> around(Index row) const {
        const Index first = row - row % values.shape.columns;
        return {values.data + first, values.stride, first, lesser(values.shape.columns, values.shape.rows - first)};
    }
    [[nodiscard]] KRYLITE_INLINE T times(Input<T> x, Entry i) const {
        const DenseBlock<T> block = around(i.row);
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
        const DenseBlock<T> block = squares.around(i);
        for (Offset k = a.from_column(i, block.first); k < a.end(i) && a.column[k] - block.first < block.size; ++k) {
            block(i - block.first, a.column[k] - block.first) = a.value[k];
        }
    });
    const double singular = device.sum(
        divide_up(a.rows, size),
        [=] KRYLITE_FN(Index k) {
            const DenseBlock<T> block = squares.around(k * size);
            return block.invert_or_take_diagonal(a) ? 0.0 : 1.0;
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
