#include "precond/factorization/factoring.hpp"

#include "core/error.hpp"
#include "precond/factorization/host/steps.hpp"

namespace krylite {

namespace {

/// outer[inner[k]]
std::vector<Index> compose(const std::vector<Index>& outer, std::vector<Index> inner) {
    for (Index& k : inner) k = outer[k];
    return inner;
}

template <class T>
Csr<T> with_rows(const Csr<T>& a, const std::vector<Index>& order) {
    Csr<T> moved{a.rows, a.columns, {0}, {}, {}};
    moved.column.reserve(a.nonzeros());
    moved.value.reserve(a.nonzeros());
    for (const Index i : order) {
        const Offset begin = a.row_start[i], end = a.row_start[i + 1];
        moved.column.insert(moved.column.end(), a.column.begin() + begin, a.column.begin() + end);
        moved.value.insert(moved.value.end(), a.value.begin() + begin, a.value.begin() + end);
        moved.row_start.push_back(Offset(moved.column.size()));
    }
    return moved;
}

void note_matching(const Matching& matching, std::vector<std::string>& notes) {
    Index moved = 0;
    for (Index j = 0; j < Index(matching.row_of_column.size()); ++j) moved += matching.row_of_column[j] != j ? 1 : 0;
    if (moved > 0) notes.push_back(fmt::format("the preconditioner moves {} rows to enlarge the diagonal", moved));
    if (matching.unmatched > 0) {
        notes.push_back(
            fmt::format("the matrix is singular whatever its values: every order of the rows leaves at "
                        "least {} of the diagonal entries zero",
                        matching.unmatched));
    }
}

/// The matching spoils a symmetric pattern and so adds fill, which only a diagonal like this makes worth it.
bool has_weak_diagonal(const HostPattern& a, std::span<const double> sizes, const Scaling& scaling) {
    for (Index i = 0; i < a.rows(); ++i) {
        double diagonal = 0, largest = 0;
        for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) {
            const double size = sizes[k] * scaling.column[a.column[k]];
            largest = std::max(largest, size);
            if (a.column[k] == i) diagonal = size;
        }
        if (diagonal <= 0.01 * largest) return true;
    }
    return false;
}

/// Scales A and moves its rows. Returns the scaling, by the old rows, and their new order if they were matched.
template <class T>
std::pair<Scaling, std::vector<Index>> balance(Csr<T>& a, const FactoringPlan& plan, std::vector<std::string>& notes) {
    const HostPattern pattern{a.row_start, a.column};
    std::vector<double> sizes(a.nonzeros());
    std::ranges::transform(a.value, sizes.begin(), magnitude<T>);
    Scaling scaling = equilibrate(pattern, sizes, plan.checkpoint);
    std::vector<Index> order;
    if (plan.matches ? *plan.matches : has_weak_diagonal(pattern, sizes, scaling)) {
        Matching matching = match_rows(pattern, sizes, scaling, plan.checkpoint);
        note_matching(matching, notes);
        order = std::move(matching.row_of_column);
    }
    if (!plan.scales) scaling = {std::vector<double>(a.rows, 1), std::vector<double>(a.rows, 1)};
    for (Index i = 0; i < a.rows; ++i) {
        for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
            a.value[k] = scaling.row[i] * a.value[k] * scaling.column[a.column[k]];
    }
    if (!order.empty()) a = with_rows(a, order);
    return {std::move(scaling), std::move(order)};
}

/// R A C = (I + L)(D + U) gives A = (I + R^-1 L R) R^-1 (D + U) C^-1.
template <class T>
void unscale(HostFactors<T>& factors, const Scaling& scaling) {
    Csr<T>& lu = factors.off_diagonal;
    const auto row = [&](Index i) { return scaling.row[factors.row_order[i]]; };
    const auto column = [&](Index j) { return scaling.column[factors.column_order[j]]; };
    for (Index i = 0; i < lu.rows; ++i) {
        factors.pivot[i] = factors.pivot[i] / row(i) / column(i);
        for (Offset k = lu.row_start[i]; k < lu.row_start[i + 1]; ++k) {
            const Index j = lu.column[k];
            lu.value[k] = j < i ? lu.value[k] * (row(j) / row(i)) : lu.value[k] / row(i) / column(j);
        }
    }
}

template <class T>
void note_factors(const HostFactors<T>& factors, Offset entries_of_a, const FactoringPlan& plan,
                  std::vector<std::string>& notes) {
    const std::string_view title = plan.title;
    const double entries = double(factors.off_diagonal.nonzeros()) + double(factors.pivot.size());
    notes.push_back(fmt::format("the factors of {} have {:.1f} times the entries of the matrix", title,
                                entries / double(std::max<Offset>(entries_of_a, 1))));
    if (factors.shift > 0)
        notes.push_back(fmt::format("{} broke down, so its diagonal is shifted by {:g}%", title, 100 * factors.shift));
    if (factors.replaced.empty()) return;
    notes.push_back(fmt::format("{} replaced {} of its pivots for being zero to rounding, the first in row {}", title,
                                factors.replaced.size(), plan.name_of(factors.row_order[factors.replaced.front()])));
}

}  // namespace

void FactoringPlan::require(Offset entries) const {
    if (entries <= most_entries) return;
    throw out_of_memory("out of memory: the factors of {} need more than the {} entries that there is room for", title,
                        most_entries);
}

template <class T>
HostFactors<T> factor_on_host(Csr<T> a, const FactoringPlan& plan, std::vector<std::string>& notes) {
    const auto [scaling, matched] = balance(a, plan, notes);
    std::vector<Index> order = plan.order_of({a.row_start, a.column});
    if (order.empty()) {
        order = identity_order(a.rows);
    } else {
        a = with_rows(a, order);
        move_columns(a, places_in(order));
    }
    // Eigen's LU divides by the number of rows.
    HostFactors<T> factors = plan.kind == FactoringPlan::Kind::complete && a.rows > 0 ? complete_factors(a, plan)
                                                                                      : incomplete_factors(a, plan);
    factors.is_matched = !matched.empty();
    factors.row_order = factors.is_matched ? compose(matched, order) : order;
    factors.column_order = compose(order, std::move(factors.column_order));
    unscale(factors, scaling);
    note_factors(factors, a.nonzeros(), plan, notes);
    return factors;
}

KRYLITE_INSTANTIATE_DOUBLE(factor_on_host)

}  // namespace krylite
