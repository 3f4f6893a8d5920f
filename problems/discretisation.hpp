#pragma once

#include <functional>
#include <span>

#include "apps/run/report.hpp"
#include "core/matrix_data.hpp"
#include "io/output_file.hpp"

namespace krylite::problems {

/// An equation on a grid or a mesh. It makes the system, and knows what the unknowns mean.
class Discretisation {
public:
    virtual ~Discretisation() = default;

    /// A with its right-hand side.
    [[nodiscard]] virtual io::FileContents system() const = 0;
    /// For elasticity, a column for each node.
    [[nodiscard]] virtual io::Dense<double> coordinates() const { return {}; }
    /// The longest edge.
    [[nodiscard]] virtual double mesh_width() const = 0;
    /// Against `problem.exact`.
    [[nodiscard]] virtual io::Errors errors(std::span<const double> x) const = 0;
    virtual void write_vtk(io::OutputFile& file, std::span<const double> x) const = 0;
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
io::Errors sum_errors(std::size_t size, bool up_to_a_constant,
                      const std::function<void(std::size_t, std::size_t, ErrorSums&)>& add);

}  // namespace krylite::problems
