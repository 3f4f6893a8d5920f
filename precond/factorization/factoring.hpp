// Factorisations that run on the host, in double precision: ILU(k), threshold ILU and sparse LU.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/scalar.hpp"

namespace krylite {

/// Of a square matrix in host memory.
struct HostPattern {
    std::span<const Offset> row_start;
    std::span<const Index> column;

    [[nodiscard]] Index rows() const { return Index(row_start.size() - 1); }
};

/// Called often during long work. It throws if the result is no longer wanted.
using Checkpoint = std::function<void()>;

constexpr double largest_shift = 1e3;

/// Dropping entries can ruin a pivot even of a definite matrix, and a large enough diagonal always mends that
/// (Manteuffel's shift). Calls holds(shift) for no shift and then for growing ones, until it returns true.
inline bool shift_until(double first, double growth, const std::function<bool(double)>& holds) {
    double shift = 0;
    while (shift < largest_shift && !holds(shift)) shift = greater(first, growth * shift);
    return shift < largest_shift;
}

struct FactoringPlan {
    enum class Kind { by_level, by_size, complete };

    Kind kind;
    std::string_view title;
    int fill_levels = 0;
    double drop_tolerance = 0;
    double fill_limit = 0;       ///< entries of the factors for each of A
    double pivot_threshold = 0;  ///< the diagonal gives way if it is less than this share of its row
    double most_flops = DBL_MAX;
    bool scales = true;
    std::optional<bool> matches{};  ///< if left open, it does where the diagonal is weak
    bool is_definite = false;       ///< incomplete factors must be L D L^H, with one sign in D
    int diagonal_sign = 0;          ///< if all of the diagonal has one
    double noise = 0;               ///< a pivot is rounding error if it is less than this share of its row
    Offset most_entries = 0;        ///< that the memory can hold
    std::function<std::vector<Index>(const HostPattern&)> order_of{};  ///< an empty result keeps the order
    Checkpoint checkpoint{};
    std::function<Index(Index)> name_of{};  ///< the number that the caller knows a row by

    /// Throws if factors with this many entries would not fit.
    void require(Offset entries) const;
};

/// A(row_order, column_order) is close to (I + L)(D + U).
template <class T>
struct HostFactors {
    Csr<T> off_diagonal;
    std::vector<T> pivot;
    std::vector<Index> row_order, column_order;
    std::vector<Index> replaced;  ///< the pivots that were zero to rounding
    double shift = 0;             ///< of the diagonal, as a share of it
    bool is_matched = false;
};

/// Scales, matches, orders and eliminates. The factors are those of A itself: the scaling only guides the choices.
template <class T>
HostFactors<T> factor_on_host(Csr<T> a, const FactoringPlan& plan, std::vector<std::string>& notes);

/// Rows and columns in an order that keeps the fill low.
std::vector<Index> minimum_degree_order(const HostPattern& a);

}  // namespace krylite
