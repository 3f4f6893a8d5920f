// Incomplete elimination, row by row. ILU(k) keeps entries by their level of fill; threshold ILU keeps them by size,
// and exchanges columns to avoid small pivots.
#include <optional>
#include <queue>

#include "precond/factorization/host/steps.hpp"

namespace krylite {

namespace {

template <class T>
class Elimination {
public:
    /// If `sign` is not zero, every pivot must have it.
    Elimination(const Csr<T>& a, const FactoringPlan& plan, double shift, double sign)
        : a_(a), plan_(plan), shift_(shift), sign_(sign) {}

    /// Nothing, if a pivot had the wrong sign.
    std::optional<HostFactors<T>> run() {
        lu_.rows = n_;
        lu_.columns = n_;
        for (Index i = 0; i < n_; ++i) {
            plan_.checkpoint();
            load(i);
            by_level_ ? eliminate<true>(i) : eliminate<false>(i);
            if (!choose_pivot(i)) return std::nullopt;
            drop(i);
            store();
        }
        move_columns(lu_, place_);
        return HostFactors<T>{std::move(lu_), std::move(pivot_), {}, std::move(order_), std::move(replaced_), shift_};
    }

private:
    /// One column of the row at work.
    struct Cell {
        T value = 0;
        Index row = -1;  ///< the last that had an entry here
        int level = 0;
    };

    Cell& cell(Index i, Index j) {
        Cell& found = cells_[j];
        if (found.row != i) open(i, j);
        return found;
    }

    void open(Index i, Index j) {
        cells_[j] = {T(0), i, plan_.fill_levels + 1};
        if (place_[j] < i) waiting_.push(place_[j]);
        if (place_[j] > i) upper_.push_back(j);
    }

    void load(Index i) {
        lower_.clear();
        upper_.clear();
        open(i, order_[i]);
        for (Offset k = a_.row_start[i]; k < a_.row_start[i + 1]; ++k)
            cell(i, a_.column[k]) = {(a_.column[k] == i ? 1 + shift_ : 1) * a_.value[k], i, 0};
    }

    template <bool ByLevel>
    void eliminate(Index i) {
        while (!waiting_.empty()) {
            const Index k = waiting_.top();
            waiting_.pop();
            Cell& entry = cells_[order_[k]];
            if (ByLevel ? entry.level > plan_.fill_levels : size_of(entry.value) <= negligible_[k]) continue;
            const T multiplier = entry.value = entry.value / pivot_[k];
            lower_.push_back(order_[k]);
            for (Offset kj = upper_start_[k], end = lu_.row_start[k + 1]; kj < end; ++kj) {
                Cell& target = cell(i, lu_.column[kj]);
                target.value -= multiplier * lu_.value[kj];
                if constexpr (ByLevel) target.level = std::min(target.level, entry.level + levels_[kj] + 1);
            }
        }
    }

    [[nodiscard]] double size_at(Index j) const { return size_of(cells_[j].value); }

    bool choose_pivot(Index i) {
        const auto largest = std::ranges::max_element(upper_, {}, [&](Index j) { return size_at(j); });
        if (largest != upper_.end() && size_at(order_[i]) < plan_.pivot_threshold * size_at(*largest)) {
            const Index from = place_[*largest];
            *largest = order_[i];
            std::swap(place_[order_[i]], place_[order_[from]]);
            std::swap(order_[i], order_[from]);
        }
        const double size = row_size(a_, i);
        T pivot = cells_[order_[i]].value;
        if (plan_.is_definite) pivot = real_part(pivot);
        if (size_of(pivot) <= plan_.noise * size) {
            // This changes the matrix by rank one, which costs a Krylov method a step at most.
            pivot = sign_ < 0 ? -size : size;
            replaced_.push_back(i);
        }
        pivot_.push_back(pivot);
        // The same bound serves row i of U and column i of L, so a symmetric matrix gets symmetric factors.
        negligible_.push_back(tolerance_ * std::min(size, size_of(pivot)));
        return sign_ == 0 || sign_ * real_part(pivot) > 0;
    }

    /// False if some had to go.
    bool keep_largest(std::vector<Index>& columns, double& room, double more_room) {
        room += more_room;
        const bool fits = double(columns.size()) <= room;
        if (!fits) {
            const auto end = columns.begin() + Offset(room);
            std::nth_element(columns.begin(), end, columns.end(),
                             [&](Index j, Index k) { return size_at(j) > size_at(k); });
            columns.erase(end, columns.end());
        }
        room -= double(columns.size());
        return fits;
    }

    void drop(Index i) {
        std::erase_if(upper_, [&](Index j) {
            return by_level_ ? cells_[j].level > plan_.fill_levels : size_at(j) <= negligible_[i];
        });
        if (by_level_) return;
        // Room that a row leaves goes to later ones. Where it runs out, a coarser tolerance keeps the work down too.
        const double share = std::max(0.0, plan_.fill_limit * double(a_.row_start[i + 1] - a_.row_start[i]) - 1) / 2;
        const bool lower_fits = keep_largest(lower_, lower_room_, share);
        const bool upper_fits = keep_largest(upper_, upper_room_, share);
        tolerance_ = lower_fits && upper_fits ? std::max(plan_.drop_tolerance, 0.95 * tolerance_)
                                              : std::max(tolerance_, std::clamp(1.2 * tolerance_, 1e-12, 0.1));
    }

    void store() {
        plan_.require(lu_.nonzeros() + Offset(lower_.size() + upper_.size()));
        upper_start_.push_back(lu_.nonzeros() + Offset(lower_.size()));
        for (const auto* part : {&lower_, &upper_}) {
            for (const Index j : *part) {
                lu_.column.push_back(j);
                lu_.value.push_back(cells_[j].value);
                if (by_level_) levels_.push_back(cells_[j].level);
            }
        }
        lu_.row_start.push_back(Offset(lu_.column.size()));
    }

    const Csr<T>& a_;
    const FactoringPlan& plan_;
    double shift_, sign_;
    Index n_ = a_.rows;
    bool by_level_ = plan_.kind == FactoringPlan::Kind::by_level;
    double tolerance_ = plan_.drop_tolerance, lower_room_ = 0, upper_room_ = 0;

    Csr<T> lu_;  ///< until the end, its columns are those of A
    std::vector<Offset> upper_start_;
    std::vector<int> levels_;
    std::vector<T> pivot_;
    std::vector<double> negligible_;
    std::vector<Index> order_ = identity_order(n_), place_ = order_, replaced_;

    std::vector<Cell> cells_ = std::vector<Cell>(n_);
    std::priority_queue<Index, std::vector<Index>, std::greater<>> waiting_;  ///< places left of the diagonal
    std::vector<Index> lower_, upper_;
};

/// Replaces L by the mirror of U, and gives every pivot this sign.
template <class T>
void make_definite(HostFactors<T>& factors, double sign) {
    const Csr<T> old = std::move(factors.off_diagonal);
    const auto for_upper = [&](auto visit) {
        for (Index i = 0; i < old.rows; ++i) {
            for (Offset k = old.row_start[i]; k < old.row_start[i + 1]; ++k) {
                if (old.column[k] > i) visit(i, old.column[k], old.value[k] / factors.pivot[i]);
            }
        }
    };
    const auto signed_pivot = [&](Index i) { return T(sign * size_of(factors.pivot[i])); };
    Csr<T> lu{old.rows, old.rows, std::vector<Offset>(old.rows + 1), {}, {}};
    for_upper([&](Index i, Index j, T) { ++lu.row_start[i + 1], ++lu.row_start[j + 1]; });
    std::partial_sum(lu.row_start.begin(), lu.row_start.end(), lu.row_start.begin());
    lu.column.resize(lu.nonzeros());
    lu.value.resize(lu.nonzeros());
    std::vector<Offset> next = lu.row_start;
    const auto put = [&](Index i, Index j, T value) {
        lu.column[next[i]] = j;
        lu.value[next[i]] = value;
        ++next[i];
    };
    for_upper([&](Index i, Index j, T unit) {
        put(i, j, signed_pivot(i) * unit);
        put(j, i, conjugate(unit));
    });
    for (Index i = 0; i < old.rows; ++i) factors.pivot[i] = signed_pivot(i);
    factors.off_diagonal = std::move(lu);
}

}  // namespace

template <class T>
HostFactors<T> incomplete_factors(const Csr<T>& a, const FactoringPlan& plan) {
    const double sign = plan.is_definite ? plan.diagonal_sign : 0;
    std::optional<HostFactors<T>> factors;
    shift_until(plan.drop_tolerance > 0 ? plan.drop_tolerance : 1e-3, 5, [&](double shift) {
        factors = Elimination<T>(a, plan, shift, sign).run();
        return factors.has_value();
    });
    if (!factors) factors = Elimination<T>(a, plan, largest_shift, 0).run();
    if (plan.is_definite) make_definite(*factors, sign < 0 ? -1 : 1);
    return std::move(*factors);
}

KRYLITE_INSTANTIATE_DOUBLE(incomplete_factors)

}  // namespace krylite
