#include "precond/multigrid/coarsening.hpp"

#include <map>
#include <set>

#include "core/text.hpp"
#include "precond/multigrid/aggregation.hpp"
#include "precond/relaxation/diagonal.hpp"
#include "tests/support/internals.hpp"

namespace krylite::test {

using namespace on_cpu;

namespace {

std::map<Index, std::set<Index>> members_of(const Aggregates& aggregates) {
    std::map<Index, std::set<Index>> members;
    for (Index i = 0; i < aggregates.of_node.size(); ++i) members[aggregates.of_node.data()[i]].insert(i);
    return members;
}

bool is_connected(const Sparse<double>& a, std::set<Index> unreached) {
    std::vector<Index> front{unreached.extract(unreached.begin()).value()};
    while (!front.empty()) {
        const Index i = front.back();
        front.pop_back();
        for (Sparse<double>::InnerIterator entry(a, i); entry; ++entry) {
            if (unreached.erase(Index(entry.col())) > 0) front.push_back(Index(entry.col()));
        }
    }
    return unreached.empty();
}

std::vector<Aggregates> aggregates_by_each_method(const Sparse<double>& a) {
    const Graph graph = graph_of(cpu(), system_of(a).a, false, true);
    return {match_pairs(cpu(), graph, 0.25F, 3, 0), mis2_aggregates(cpu(), graph, strong_part_of(cpu(), graph, 0.1F))};
}

}  // namespace

TEST_CASE("Each coarsening's matrix is R A P of its own transfers, for new values too", "[coarsening]") {
    const double wind = GENERATE(0.0, 2.0);
    const int node_size = GENERATE(1, 2);
    for (const std::string_view name : split(aggregation_option.words, "|")) {
        if (name == "auto") continue;
        INFO(name << ", wind " << wind);
        const Options named = options("preconditioner.aggregation=" + std::string(name));
        const CoarseningKind kind = kind_of(*aggregation_option.choice<CoarseningType>(preconditioner_scope(named)));
        std::unique_ptr<Coarsening<double>> step;
        for (const double contrast : {3.0, 4.0}) {
            const Sparse<double> a = grid_matrix<double>(7, 6, 5, contrast, wind);
            SystemMatrix<double> matrix = system_of(a);
            matrix.inverse_l1 = inverse_l1_of(cpu(), matrix, diagonal_of(cpu(), matrix.a));
            if (!step) {
                step = kind.make.for_scalar<double>()({.device = cpu(),
                                                       .a = matrix.a,
                                                       .nodes = {node_size, {}},
                                                       .is_symmetric = wind == 0,
                                                       .strength_threshold = {},
                                                       .above = nullptr,
                                                       .enough = 0,
                                                       .may_fold = false});
            }
            const Eigen::MatrixXd coarse = dense(step->coarsen(cpu(), matrix, 1));
            const Eigen::MatrixXd r = matrix_of(*step->restriction, step->rows, matrix.a.rows);
            const Eigen::MatrixXd p = matrix_of(*step->prolongation, matrix.a.rows, step->rows);
            CHECK(2 * step->rows < a.rows());
            CHECK(Eigen::FullPivLU<Eigen::MatrixXd>(p).rank() == step->rows);
            CHECK((coarse - r * a * p).norm() < 1e-13 * coarse.norm());
            if (wind == 0) CHECK((r - p.transpose()).norm() < 1e-13 * p.norm());
        }
    }
}

TEST_CASE("Aggregates are connected, and take each node once", "[coarsening]") {
    const int side = GENERATE(6, 7, 11);
    const Sparse<double> a = grid_matrix<double>(side, side + 1, side + 2, 5);
    for (const Aggregates& aggregates : aggregates_by_each_method(a)) {
        const auto members = members_of(aggregates);
        CHECK(std::ssize(members) == aggregates.count);
        CHECK(members.begin()->first == 0);
        CHECK(members.rbegin()->first == aggregates.count - 1);
        CHECK(5 * aggregates.count < a.rows());
        for (const auto& [number, nodes] : members) CHECK(is_connected(a, nodes));
    }
}

TEST_CASE("Aggregates do not cross weak couplings, and leave out a boundary condition's row", "[coarsening]") {
    constexpr int length = 24;
    constexpr int lines = 5;
    Entries<double> entries{{length * lines, length * lines, 1}};
    const auto link = [&](int i, int j, double weight) {
        entries.insert(entries.end(), {{i, i, weight}, {j, j, weight}, {i, j, -weight}, {j, i, -weight}});
    };
    for (int i = 0; i < length * lines; ++i) {
        if (i % length > 0) link(i, i - 1, 1);
        if (i >= length) link(i, i - length, 1e-3);
    }
    for (const Aggregates& aggregates :
         aggregates_by_each_method(from_entries(length * lines + 1, length * lines + 1, entries))) {
        auto members = members_of(aggregates);
        CHECK(members.extract(no_group).mapped() == std::set<Index>{length * lines});
        for (const auto& [number, nodes] : members) CHECK(*nodes.begin() / length == *nodes.rbegin() / length);
    }
}

}  // namespace krylite::test
