// Multicolour block DILU: M = (E + L) E^-1 (E + U), where L and U are those of A itself, by blocks of one node, and
//
//     E_i = A_ii - sum of A_ij E_j^-1 A_ji over the nodes j before i.
//
// That is block ILU(0) wherever the graph of the nodes has no triangles. Nodes are taken colour by colour, and those
// of one colour all at once. Each row of blocks is kept multiplied by E_i^-1, which itself takes the place of A_ii.
#include <fmt/core.h>

#include "precond/preconditioner.hpp"
#include "precond/relaxation/dense_block.hpp"
#include "sparse/algebra/add.hpp"
#include "sparse/algebra/permute.hpp"
#include "sparse/block_csr.hpp"
#include "sparse/ordering/multicolor.hpp"
#include "sparse/working_copy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// Two colours would do on a grid, but take twice the iterations. Each further one costs a GPU two launches.
constexpr int color_cycle = 8;

/// Where elimination leaves less than this share of a definite diagonal, or a singular block, E_i is A_ii itself.
constexpr double least_pivot = 0.25;

/// The nodes [first, last) of the coloured numbering.
struct Color {
    Index first, last;
};

template <class T>
bool takes_single(const SetupContext<T>& given) {
    if (const auto named = own_precision_option.choice<OwnPrecision>(given.options))
        return named == OwnPrecision::in_single;
    return given.matrix.sizes.largest <= widest_range_in_single * given.matrix.sizes.smallest;
}

/// E_i for the nodes of one colour, whose earlier neighbours are finished.
template <class T>
void eliminate(const Device& device, const BlockView<T> a, const Offset* diagonal, Color color) {
    const int size = a.height;
    device.for_each(Offset{color.last - color.first} * size, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(color.first + thread / size);
        const auto r = int(thread % size);
        for (Offset ij = a.begin(i); a.column[ij] < color.first; ++ij) {
            const Offset ji = a.find(a.column[ij], i);
            for (int c = 0; c < size && ji >= 0; ++c) {
                T sum = 0;
                for (int m = 0; m < size; ++m) sum += a.at(ij, r, m) * a.at(ji, m, c);
                a.at(diagonal[i], r, c) -= sum;
            }
        }
    });
}

/// Multiplies the other blocks of each row by its diagonal one.
template <class T>
void scale_rows(const Device& device, const BlockView<T> a, const Offset* diagonal, Color color) {
    const int size = a.height;
    device.for_each(Offset{color.last - color.first} * size, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(color.first + thread / size);
        const auto c = int(thread % size);
        for (Offset k = a.begin(i); k < a.end(i); ++k) {
            if (k == diagonal[i]) continue;
            T column[largest_block];
            for (int m = 0; m < size; ++m) column[m] = a.at(k, m, c);
            for (int r = 0; r < size; ++r) {
                T sum = 0;
                for (int m = 0; m < size; ++m) sum += a.at(diagonal[i], r, m) * column[m];
                a.at(k, r, c) = sum;
            }
        }
    });
}

/// Row r of the block at position k, times the part of a vector that begins at x.
template <class T, class S>
KRYLITE_ON_DEVICE T row_times(const BlockView<S>& a, Offset k, int r, const T* x) {
    T sum = 0;
    KRYLITE_UNROLL(5)
    for (int c = 0; c < a.width; ++c) sum += T(load(&a.at(k, r, c))) * x[c];
    return sum;
}

/// The factors are kept as S. The sweeps still work in T, so M is one linear map however they were rounded.
template <class T, class S>
struct Dilu : Preconditioner<T> {
    std::vector<Color> colors;
    Array<Index> order, place;  ///< coloured node k is node order[k] of the matrix
    Pattern pattern;
    Array<Offset> diagonals;  ///< the position of each node's own block
    BlockCsr<S> factors;
    double scale = 1;  ///< of the matrix, so that it fits in S
    Block<T> work;     ///< in the coloured numbering

    bool update_values(const SetupContext<T>& given) override {
        const Device& device = given.device;
        if (!std::is_same_v<T, S> && !takes_single(given)) return false;
        factors = {};
        const WorkingCopy<S> copy = working_copy<S>(device, given.matrix);
        scale = copy.scale;
        factors = blocks_of(device, copy.matrix.a, pattern, place.data());
        const BlockView<S> a = factors.view();
        const MatrixView<S> original = copy.matrix.a.view();
        const Offset* diagonal = diagonals.data();
        const Index* node = order.data();
        const bool is_definite = given.matrix.looks_definite();
        double singular = 0;
        for (const Color color : colors) {
            eliminate(device, a, diagonal, color);
            singular += device.sum(color.last - color.first, [=] KRYLITE_FN(Index k) {
                const Index i = color.first + k;
                const DenseBlock<S> block{&a.at(diagonal[i], 0, 0), a.height, node[i] * a.height, a.height};
                if (is_definite ? block.invert_definite(original, least_pivot) : block.invert(original)) return 0.0;
                block.copy_from(original);
                return block.invert_or_take_diagonal(original) ? 0.0 : 1.0;
            });
            scale_rows(device, a, diagonal, color);
        }
        if (singular > 0)
            given.note(fmt::format("DILU took the diagonal, with 1 for a zero, of {} singular blocks", singular));
        return true;
    }

    void reserve(const Device& device, int columns) override {
        if (!work.view || work.view.shape.columns != columns)
            work = device.block<T>({factors.rows * factors.height, columns});
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const BlockView<S> a = factors.view();
        const auto factor = Real<T>(scale);
        const Offset* diagonal = diagonals.data();
        const Index* node = order.data();
        const Vectors<T> w = work.view;
        const int size = a.height;
        for (const Color color : colors) {
            const bool is_last = color.last == a.rows;
            for_each_entry(device, {(color.last - color.first) * size, x.shape.columns}, [=] KRYLITE_FN(Entry e) {
                const Index i = color.first + e.row / size;
                const int r = e.row % size;
                T sum = factor * row_times(a, diagonal[i], r, x.column(e.column) + node[i] * size);
                for (Offset k = a.begin(i); a.column[k] < color.first; ++k)
                    sum -= row_times(a, k, r, w.column(e.column) + a.column[k] * size);
                w[{i * size + r, e.column}] = sum;
                if (is_last) y[{node[i] * size + r, e.column}] = sum;
            });
        }
        for (int number = int(colors.size()) - 2; number >= 0; --number) {
            const Color color = colors[number];
            for_each_entry(device, {(color.last - color.first) * size, x.shape.columns}, [=] KRYLITE_FN(Entry e) {
                const Index i = color.first + e.row / size;
                const int r = e.row % size;
                T sum = w[{i * size + r, e.column}];
                for (Offset k = a.end(i) - 1; a.column[k] >= color.last; --k)
                    sum -= row_times(a, k, r, w.column(e.column) + a.column[k] * size);
                w[{i * size + r, e.column}] = sum;
                y[{node[i] * size + r, e.column}] = sum;
            });
        }
    }
};

/// The graph of the nodes, with each node's own block whether or not the matrix has it.
DeviceCsr<float> node_graph(const Device& device, const Pattern& a, int size) {
    const Pattern blocks = block_pattern_of(device, a, size, size);
    const Index nodes = blocks.rows;
    const DeviceCsr<float> diagonal{{nodes, nodes, counting(device, Offset{nodes} + 1), counting(device, nodes)},
                                    device.zeros<float>(nodes)};
    return add(device, 1.0F, {blocks, device.zeros<float>(blocks.nonzeros())}, 1.0F, diagonal);
}

template <class S, class T>
std::unique_ptr<Preconditioner<T>> make_dilu_in(const SetupContext<T>& given) {
    const Device& device = given.device;
    const int size = given.node_size();
    given.choose(block_size_option, std::to_string(size));
    given.choose(own_precision_option, is_single<S> ? "single" : "double");
    const DeviceCsr<float> graph = node_graph(device, given.matrix.a, size);
    const Pattern by_color = color_classes(device, graph, color_cycle);

    auto made = std::make_unique<Dilu<T, S>>();
    const std::vector<Offset> start = device.download(by_color.row_start.data(), by_color.row_start.size());
    for (Index k = 0; k < by_color.rows; ++k) {
        if (start[k + 1] > start[k]) made->colors.push_back({Index(start[k]), Index(start[k + 1])});
    }
    made->order = by_color.column;
    made->place = inverse_of(device, made->order);
    made->pattern = permute(device, graph, made->order, made->order);
    const PatternView blocks = made->pattern.pattern();
    made->diagonals = tabulate<Offset>(device, blocks.rows, [=] KRYLITE_FN(Index i) { return blocks.find(i, i); });
    made->update_values(given);
    made->reserve(device, 1);
    return made;
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_dilu(const SetupContext<T>& given) {
    return takes_single(given) ? make_dilu_in<Narrow<T>>(given) : make_dilu_in<T>(given);
}

}  // namespace

PreconditionerKind dilu_preconditioner() {
    return {.options = {block_size_option, own_precision_option},
            .make = [](const auto& given) { return make_dilu(given); },
            .traits = {.definite = Definite::if_matrix_is, .pacing = Pacing::one_by_one}};
}

}  // namespace krylite::KRYLITE_DEVICE
