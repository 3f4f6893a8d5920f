// How a problem comes to the ranks.
#include <numeric>

#include "api/option_table.hpp"
#include "apps/run/launch.hpp"
#include "apps/run/partition.hpp"
#include "apps/run/problem.hpp"
#include "core/text.hpp"

namespace krylite::app {
namespace {

/// No rank's rows end within a node of 2, 3, 4 or 6 unknowns.
constexpr Offset common_granule = 12;

Offset named_block_size(const Options& options) {
    Offset size = 1;
    for (const char* key : {"preconditioner.block_size", "storage.block_size"})
        size = std::lcm(size, std::max<Offset>(1, Offset(parse_number(options.get(key)).value_or(1))));
    return size;
}

template <class T>
void spread_system(Problem& problem, System<T>& system, Ranks& ranks, Offset block_size) {
    const Offset rows = from_first_rank(ranks, system.a.rows);
    const auto axes = Index(from_first_rank(ranks, system.coordinates.rows));
    Distribution& distribution = problem.distribution;
    distribution = Distribution::even(ranks, rows, std::gcd(rows, std::lcm(block_size, common_granule)));
    on_first_rank(&ranks, [&] {
        const auto node_size = Index(std::gcd(rows, std::lcm(block_size, std::max(axes, 1))));
        const CsrView<T> a = system.a.view();
        improve_partition(distribution, {a.rows, a.columns, a.row_start, a.column}, node_size, problem.notes);
    });
    distribution.first_row = ranks.gather(ranks.rank == 0 ? distribution.first_row : std::vector<Offset>{});
    system.a = distribution.spread(std::move(system.a));
    for (Dense<T>* vectors : {&system.b, &system.x, &system.null_space, &system.near_null_space})
        *vectors = distribution.spread(std::move(*vectors));
    for (const Option& source : data_option_table()) {
        if (!source.is_set(problem.config)) continue;
        Dense<double>& table = system.data[data_name(source)];
        table = distribution.spread(std::move(table));
    }
    if (axes == 0) return;
    Dense<double> own = distribution.spread(Dense<double>{Index(rows), 1, std::move(system.coordinates.value)});
    system.coordinates = {axes, own.rows / axes, std::move(own.value)};
}

}  // namespace

Problem load_problem(const Options& options, Ranks& ranks) {
    Problem problem{System<double>{}, options, {}};
    ranks.agree([&] {
        const Offset block_size = named_block_size(options);
        if (std::optional<Problem> own = load_own_rows(options, ranks, std::lcm(block_size, common_granule))) {
            problem = std::move(*own);
            return;
        }
        on_first_rank(&ranks, [&] { problem = load_problem(options); });
        if (on_any(&ranks, problem.system.index() != 0) && ranks.rank != 0) problem.system = System<ComplexDouble>{};
        std::visit([&](auto& system) { spread_system(problem, system, ranks, block_size); }, problem.system);
    });
    return problem;
}

}  // namespace krylite::app
