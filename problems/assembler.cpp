#include "problems/assembler.hpp"

#include <algorithm>

#include "io/host_memory.hpp"
#include "io/parallel.hpp"

namespace krylite::problems {

Assembler::Assembler(const io::Mesh& mesh, const io::NodeLists& cells_at, const Supports& supports)
    : mesh_(mesh), supports_(supports), neighbours_(neighbours_of(mesh, cells_at, supports.fixed_nodes())) {
    const int n = supports.components;
    const Index rows = mesh.nodes() * n;
    const Offset nonzeros = neighbours_.start.back() * n * n;
    io::require_memory(io::csr_bytes<double>(2.0 * rows, nonzeros), "the finite-element matrix");
    a_ = {rows, rows, io::large_array<Offset>(std::size_t(rows) + 1), io::large_array<Index>(nonzeros),
          io::large_array<double>(nonzeros)};
    b_ = io::large_array<double>(rows);
    io::parallel_ranges(rows, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            const io::Nodes others = neighbours_[row / n];
            Offset k = (neighbours_.start[row / n] * n + row % n * std::ssize(others)) * n;
            for (const Index other : others) {
                for (int j = 0; j < n; ++j) a_.column[k++] = other * n + j;
            }
            a_.row_start[row + 1] = k;
        }
    });
}

/// Adds the rows of one corner.
template <int Components>
void Assembler::scatter(io::Nodes element, int corner, const Contribution& local) {
    constexpr int n = Components;
    const io::Nodes others = neighbours_[element[corner]];
    for (int other = 0; other < std::ssize(element); ++other) {
        const Offset place = std::ranges::lower_bound(others, element[other]) - others.begin();
        for (int i = 0; i < n; ++i) {
            const Index row = element[corner] * n + i;
            const int r = corner * n + i;
            const bool is_free = !supports_.is_fixed[row];
            if (other == corner) b_[row] += local.load[r];
            for (int j = 0; j < n; ++j) {
                const Index column = element[other] * n + j;
                const int c = other * n + j;
                const double value = local.matrix[std::min(r, c)][std::max(r, c)];
                if (row == column || (is_free && !supports_.is_fixed[column])) {
                    a_.value[a_.row_start[row] + place * n + j] += value;
                } else {
                    b_[row] -= value * supports_.value[column];
                }
            }
        }
    }
}

// Each thread owns a range of nodes, and takes the elements that touch it in their order.
void Assembler::add(io::Nodes nodes, int corners, const Kernel& kernel) {
    constexpr std::array scatters{&Assembler::scatter<1>, &Assembler::scatter<2>, &Assembler::scatter<3>};
    const auto scatter_rows = scatters[supports_.components - 1];
    const std::size_t threads = io::thread_count();
    io::parallel_tasks(threads, [&](std::size_t thread) {
        const auto first = static_cast<Index>(mesh_.points.size() * thread / threads);
        const auto last = static_cast<Index>(mesh_.points.size() * (thread + 1) / threads);
        const auto is_own = [&](Index node) { return node >= first && node < last; };
        const Kernel own_kernel = kernel;  // NOLINT(performance-unnecessary-copy-initialization)
        Contribution local{corners * supports_.components, {}, {}};
        for (Offset i = 0; i * corners < std::ssize(nodes); ++i) {
            const io::Nodes element = nodes.subspan(i * corners, corners);
            if (std::ranges::none_of(element, is_own)) continue;
            for (int r = 0; r < local.size; ++r) local.matrix[r] = {};
            local.load = {};
            own_kernel(static_cast<Index>(i), Simplex(mesh_, element), local);
            for (int corner = 0; corner < corners; ++corner) {
                if (is_own(element[corner])) (this->*scatter_rows)(element, corner, local);
            }
        }
    });
}

io::FileContents Assembler::finish() {
    for (Index row = 0; row < a_.rows; ++row) {
        if (!supports_.is_fixed[row]) continue;
        Offset k = a_.row_start[row];
        while (a_.column[k] != row) ++k;
        if (a_.value[k] == 0) a_.value[k] = 1;
        b_[row] = a_.value[k] * supports_.value[row];
    }
    io::Dense<double> rhs{a_.rows, 1, std::move(b_)};
    return {io::AnyCsr(std::move(a_)), std::move(rhs)};
}

}  // namespace krylite::problems
