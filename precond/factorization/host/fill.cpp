// The fill of a complete factorisation: an order that keeps it low, and what it will cost.
#include <Eigen/OrderingMethods>

#include "core/error.hpp"
#include "core/failure.hpp"
#include "precond/factorization/host/steps.hpp"

namespace krylite {

namespace {

using Graph = Eigen::SparseMatrix<float, Eigen::ColMajor, Offset>;

/// The pattern of A + A^T + I.
Graph graph_of(const HostPattern& a) {
    const Index n = a.rows();
    Graph half(n, n), identity(n, n);
    half.resizeNonZeros(Offset(a.column.size()));
    std::ranges::copy(a.row_start, half.outerIndexPtr());
    std::ranges::copy(a.column, half.innerIndexPtr());
    std::fill_n(half.valuePtr(), a.column.size(), 1.0F);
    identity.setIdentity();
    return half + Graph(half.transpose()) + identity;
}

}  // namespace

std::vector<Index> minimum_degree_order(const HostPattern& a) {
    if (a.rows() < 3) return identity_order(a.rows());
    Eigen::AMDOrdering<Offset>::PermutationType order;
    Eigen::AMDOrdering<Offset>()(graph_of(a), order);
    return {order.indices().begin(), order.indices().end()};
}

// Row i of the Cholesky factor of the graph is what its entries reach in the elimination tree.
void require_affordable(const HostPattern& a, double flops_per_product, const FactoringPlan& plan) {
    const Graph graph = graph_of(a);
    const Index n = a.rows();
    std::vector<Index> parent(n, -1), seen_by(n, -1), column_length(n);
    Offset entries = 0;
    double products = 0;
    for (Index i = 0; i < n; ++i) {
        seen_by[i] = i;
        for (Graph::InnerIterator entry(graph, i); entry && entry.index() < i; ++entry) {
            for (auto j = Index(entry.index()); seen_by[j] != i; j = parent[j]) {
                if (parent[j] < 0) parent[j] = i;
                seen_by[j] = i;
                entries += 2;
                products += 2.0 * column_length[j]++ + 1;
            }
        }
        plan.checkpoint();
        // Pivots off the diagonal add to the fill.
        plan.require(entries + entries / 2);
        if (flops_per_product * products > plan.most_flops) {
            throw Failure{Status::time_limit,
                          fmt::format("{} would take more than {:.0e} operations", plan.title, plan.most_flops),
                          "Try preconditioner.type=ilut, or a larger preconditioner.max_flops."};
        }
    }
}

}  // namespace krylite
