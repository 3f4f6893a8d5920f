#include "problems/elements/assembler.hpp"

#include <algorithm>

#include "core/host_arrays.hpp"
#include "core/parallel.hpp"

namespace krylite::problems {
namespace {

/// Where each corner stands in the sorted list. The searches go in step and without branches, so they overlap.
template <int Corners>
std::array<Offset, Corners> places_in(Nodes list, const Index* corner) {
    std::array<Offset, Corners> place{};
    for (Offset size = std::ssize(list); size > 1; size -= size / 2) {
        for (int b = 0; b < Corners; ++b) place[b] += size / 2 * Offset{list[place[b] + size / 2] <= corner[b]};
    }
    return place;
}

}  // namespace

Assembler::Assembler(const Mesh& mesh, const NodeLists& cells_at, const Supports& supports)
    : mesh_(mesh), supports_(supports), neighbours_(neighbours_of(mesh, cells_at, supports.fixed_nodes())) {
    const int n = supports.components;
    const Index rows = mesh.nodes() * n;
    const Offset nonzeros = neighbours_.start.back() * n * n;
    require_memory(csr_bytes<double>(2.0 * rows, nonzeros), "the finite-element matrix");
    a_ = {rows, rows, large_array<Offset>(std::size_t(rows) + 1), large_array<Index>(nonzeros),
          large_array<double>(nonzeros)};
    b_ = large_array<double>(rows);
    parallel_ranges(rows, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            const Nodes others = neighbours_[row / n];
            Offset k = (neighbours_.start[row / n] * n + row % n * std::ssize(others)) * n;
            for (const Index other : others) {
                for (int j = 0; j < n; ++j) a_.column[k++] = other * n + j;
            }
            a_.row_start[row + 1] = k;
        }
    });
}

/// Adds the rows of the nodes from `first` up to `last`.
template <int Components, int Corners>
void Assembler::scatter(const Index* element, Index first, Index last, const Contribution& local) {
    constexpr int n = Components;
    std::array<bool, std::size_t{Corners} * n> is_fixed{};
    for (int r = 0; r < Corners * n; ++r) is_fixed[r] = supports_.is_fixed[element[r / n] * n + r % n];
    for (int a = 0; a < Corners; ++a) {
        if (element[a] < first || element[a] >= last) continue;
        const std::array<Offset, Corners> place = places_in<Corners>(neighbours_[element[a]], element);
        for (int i = 0; i < n; ++i) {
            const int r = a * n + i;
            const Index row = element[a] * n + i;
            double* values = &a_.value[a_.row_start[row]];
            b_[row] += local.load[r];
            for (int c = 0; c < Corners * n; ++c) {
                const double value = r <= c ? local.matrix[r][c] : local.matrix[c][r];
                if (r == c || (!is_fixed[r] && !is_fixed[c])) {
                    values[place[c / n] * n + c % n] += value;
                } else {
                    b_[row] -= value * supports_.value[element[c / n] * n + c % n];
                }
            }
        }
    }
}

// Each thread owns a range of nodes, and takes the elements that touch it in their order.
void Assembler::add(Nodes nodes, int corners, const Kernel& kernel) {
    const auto scatters = []<int N>(std::integral_constant<int, N>) {
        return std::array{&Assembler::scatter<N, 1>, &Assembler::scatter<N, 2>, &Assembler::scatter<N, 3>,
                          &Assembler::scatter<N, 4>};
    };
    const auto scatter_rows =
        std::array{scatters(std::integral_constant<int, 1>()), scatters(std::integral_constant<int, 2>()),
                   scatters(std::integral_constant<int, 3>())}[supports_.components - 1][corners - 1];
    const std::size_t threads = thread_count();
    parallel_tasks(threads, [&](std::size_t thread) {
        const auto first = static_cast<Index>(mesh_.points.size() * thread / threads);
        const auto last = static_cast<Index>(mesh_.points.size() * (thread + 1) / threads);
        const auto is_own = [&](Index node) { return node >= first && node < last; };
        const Kernel own_kernel = kernel;  // NOLINT(performance-unnecessary-copy-initialization)
        Contribution local{corners * supports_.components, {}, {}};
        for (Offset i = 0; i * corners < std::ssize(nodes); ++i) {
            const Nodes element = nodes.subspan(i * corners, corners);
            if (std::ranges::none_of(element, is_own)) continue;
            for (int r = 0; r < local.size; ++r) local.matrix[r] = {};
            local.load = {};
            own_kernel(static_cast<Index>(i), Simplex(mesh_, element), local);
            (this->*scatter_rows)(element.data(), first, last, local);
        }
    });
}

FileContents Assembler::finish() {
    for (Index row = 0; row < a_.rows; ++row) {
        if (!supports_.is_fixed[row]) continue;
        Offset k = a_.row_start[row];
        while (a_.column[k] != row) ++k;
        if (a_.value[k] == 0) a_.value[k] = 1;
        b_[row] = a_.value[k] * supports_.value[row];
    }
    Dense<double> rhs{a_.rows, 1, std::move(b_)};
    return {AnyCsr(std::move(a_)), std::move(rhs)};
}

}  // namespace krylite::problems
