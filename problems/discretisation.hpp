#pragma once

#include <functional>
#include <span>

#include "core/matrix_data.hpp"
#include "problems/grid.hpp"
#include "problems/mesh/mesh.hpp"

namespace krylite::problems {

/// The solution's distance from `problem.exact`.
struct Errors {
    double l2 = 0;   ///< the root of the integral of its square
    double max = 0;  ///< the largest at any node
};

/// Values at the points or in the cells.
struct Field {
    std::string_view name;
    int components = 1;
    std::vector<double> value{};
};

/// A solution as a viewer shows it. The grid or mesh belongs to the `Discretisation`.
struct SolutionFields {
    std::variant<const Grid*, const Mesh*> domain;
    std::vector<Field> at_points;
    std::vector<Field> in_cells{};
};

/// An equation on a grid or a mesh. It makes the system, and knows what the unknowns mean.
class Discretisation {
public:
    virtual ~Discretisation() = default;

    /// A with its right-hand side.
    [[nodiscard]] virtual FileContents system() const = 0;
    /// For elasticity, a column for each node.
    [[nodiscard]] virtual Dense<double> coordinates() const { return {}; }
    /// The longest edge.
    [[nodiscard]] virtual double mesh_width() const = 0;
    /// Against `problem.exact`.
    [[nodiscard]] virtual Errors errors(std::span<const double> x) const = 0;
    [[nodiscard]] virtual SolutionFields fields(std::span<const double> x) const = 0;
};

/// The errors in one part of the domain.
struct ErrorSums {
    double shift = 0;  ///< taken off each error
    double weights = 0, sum = 0, squares = 0, largest = 0;

    void integrate(double weight, double error) {
        weights += weight;
        sum += weight * (error - shift);
        squares += weight * (error - shift) * (error - shift);
    }
    void sample(double error) { largest = std::max(largest, std::abs(error - shift)); }
};

/// Calls add(begin, end, sums) in parallel. If u is known only `up_to_a_constant`, the mean error does not count.
Errors sum_errors(std::size_t size, bool up_to_a_constant,
                  const std::function<void(std::size_t, std::size_t, ErrorSums&)>& add);

}  // namespace krylite::problems
