#include "precond/multigrid/strength.hpp"

#include "core/algorithms.hpp"
#include "sparse/algebra/add.hpp"
#include "sparse/algebra/transpose.hpp"
#include "sparse/analysis.hpp"
#include "sparse/block_csr.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A diagonal entry this many times the rest of its row needs no coarse level.
constexpr double dominance = 5;

Array<float> sums_of_runs(const Device& device, const Array<float>& values, int length) {
    const float* value = values.data();
    return tabulate<float>(device, values.size() / length, [=] KRYLITE_FN(Offset run) {
        float sum = 0;
        for (int k = 0; k < length; ++k) sum += value[run * length + k];
        return sum;
    });
}

struct RowCounts {
    double coupled, along_lines, unaligned;
};

}  // namespace

template <class T>
Anisotropy anisotropy_of(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    const Index count = lesser(a.rows, 4096);
    const auto counts = device.sum<RowCounts>(count, [=] KRYLITE_FN(Index sample) {
        const Index i = sampled_row(sample, count, a.rows);
        const T own = a.at(i, i);
        double strongest = 0;
        double second = 0;
        double of_own_sign = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end && !(own == T(0)); ++k) {
            const double share = a.column[k] == i ? 0 : -real_part(a.value[k] / own);
            second = greater(second, lesser(strongest, share));
            strongest = greater(strongest, share);
            of_own_sign += greater(0.0, -share);
        }
        const bool is_along_line = strongest + second > 0.75;
        return RowCounts{double(strongest > 0), double(is_along_line), double(is_along_line && of_own_sign > 0.1)};
    });
    const double coupled = greater(1.0, counts.coupled);
    return {counts.along_lines / coupled, counts.unaligned / coupled};
}

template <class T>
Graph graph_of(const Device& device, const DeviceCsr<T>& matrix, bool is_system, bool is_symmetric) {
    const MatrixView<T> a = matrix.view();
    const Array<T> diagonals = device.array<T>(a.rows);
    T* diagonal = diagonals.data();
    const double scale = normalizer(device.largest(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            T own = 0;
            double rest = 0;
            for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
                if (a.column[k] == i) own = a.value[k];
                rest += a.column[k] == i ? 0 : magnitude(a.value[k]);
            }
            const T kept = magnitude(own) > dominance * rest ? T(0) : own;
            diagonal[i] = kept;
            return magnitude(kept);
        },
        matrix.walk()));

    Graph graph{{matrix, device.array<float>(matrix.nonzeros())}, device.array<float>(a.rows)};
    float* weight = graph.edges.value.data();
    float* mass = graph.mass.data();
    const auto binding = [=] KRYLITE_FN(T entry, T own) {
        return scale * (is_system ? magnitude(entry) : -real_part(inner(own / Real<T>(magnitude(own)), entry)));
    };
    // Neighbouring threads take neighbouring entries, so that their writes go together.
    const int lanes = is_gpu ? lanes_for(matrix.mean_length(), 2) : 1;
    const double one_sided = device.sum(Offset{a.rows} * lanes, [=] KRYLITE_FN(Offset thread) {
        const auto i = Index(thread / lanes);
        if (thread % lanes == 0) mass[i] = float(scale * magnitude(diagonal[i]));
        double missing = 0;
        for (Offset k = a.begin(i) + thread % lanes, end = a.end(i); k < end; k += lanes) {
            const Index j = a.column[k];
            const bool binds = j != i && !(diagonal[i] == T(0)) && !(diagonal[j] == T(0));
            const Offset mirror = binds && !is_symmetric ? a.find(j, i) : k;
            const double own = binds ? binding(a.value[k], diagonal[i]) : 0;
            weight[k] = float(mirror == k || mirror < 0 ? own : (own + binding(a.value[mirror], diagonal[j])) / 2);
            missing += mirror < 0 ? 1 : 0;
        }
        return missing;
    });
    if (one_sided > 0) graph.edges = add(device, 0.5F, graph.edges, 0.5F, transpose(device, graph.edges));
    return graph;
}

Graph strong_part_of(const Device& device, const Graph& graph, float threshold) {
    const MatrixView<float> edges = graph.edges.view();
    const Array<float> peaks = tabulate<float>(device, edges.rows, [=] KRYLITE_FN(Index i) {
        float peak = 0;
        for (Offset k = edges.begin(i); k < edges.end(i); ++k)
            peak = greater(peak, edges.column[k] == i ? 0 : edges.value[k]);
        return std::sqrt(peak);
    });
    const float* root_of_peak = peaks.data();
    const auto write = [=] KRYLITE_FN(Index i, RowWriter<float> & writer) {
        writer.begin(i);
        bool has_diagonal = false;
        for (Offset k = edges.begin(i); k < edges.end(i); ++k) {
            const Index j = edges.column[k];
            if (j >= i && !has_diagonal) writer.add(1, i);
            has_diagonal = j >= i;
            if (j != i && edges.value[k] > threshold * (root_of_peak[i] * root_of_peak[j]))
                writer.add(edges.value[k], j);
        }
        if (!has_diagonal) writer.add(1, i);
    };
    return {collect_rows<float>(device, edges.rows, edges.rows, write), graph.mass};
}

Graph galerkin_product(const Device& device, const Graph& graph, const Groups& groups) {
    const PatternView members = groups.members.pattern();
    const float* mass = graph.mass.data();
    const Array<float> masses = tabulate<float>(device, members.rows, [=] KRYLITE_FN(Index group) {
        float sum = 0;
        for (Offset m = members.begin(group); m < members.end(group); ++m) sum += mass[members.column[m]];
        return sum;
    });
    return {galerkin_product(device, graph.edges, groups), masses};
}

Graph node_graph_of(const Device& device, const Graph& rows, int node_size) {
    if (node_size == 1) return rows;
    const BlockCsr<float> blocks =
        blocks_of(device, rows.edges, block_pattern_of(device, rows.edges, node_size, node_size));
    return {{blocks, sums_of_runs(device, blocks.value, node_size * node_size)},
            sums_of_runs(device, rows.mass, node_size)};
}

KRYLITE_INSTANTIATE(anisotropy_of)
KRYLITE_INSTANTIATE(graph_of)

}  // namespace krylite::KRYLITE_DEVICE
