// The system that the `problem` keys describe.
#pragma once

#include <memory>

#include "apps/run/distribution.hpp"
#include "io/matrix/matrix_file.hpp"
#include "krylite/solver.hpp"
#include "problems/discretisation.hpp"

namespace krylite::app {

template <class T>
struct System {
    Csr<T> a;
    Dense<T> b;
    Dense<T> x;  ///< the initial guess, in the shape of b
    Dense<T> null_space{}, near_null_space{};
    Dense<double> coordinates{};                  ///< one column for each node
    std::map<std::string, Dense<double>> data{};  ///< one column each, by its name in `Hints::data`

    [[nodiscard]] Hints<T> hints() const {
        Hints<T> all{null_space.value, near_null_space.value, coordinates.value, coordinates.rows};
        for (const auto& [name, table] : data) all.data[name] = table.value;
        return all;
    }
};

struct Problem {
    std::variant<System<double>, System<ComplexDouble>> system;  ///< complex if any part of it is
    Options config;                                              ///< the options, with the source of b resolved
    std::vector<std::string> notes;
    std::shared_ptr<const problems::Discretisation> discretisation{};  ///< of an equation
    Distribution distribution{};              ///< with ranks, of which `system` is then this one's rows
    std::vector<std::int64_t> wide_column{};  ///< in place of A's, where ranks assemble their own rows
};

/// Where b came from, in words, by a `Problem`'s config.
std::string rhs_origin(const Options& config);

/// `problem.mesh`, or else the box with its sides as groups, after `problem.refine`.
problems::Mesh load_mesh(const Options& options);

/// Reads or builds the matrix alone, which may have any shape, and is dense if its file is.
FileContents load_contents(const Options& options);

/// The same, as a sparse matrix.
io::MatrixFile load_matrix(const Options& options);

/// A low guess at the matrix's non-zeros, from the size of its grid or its file alone.
double least_nonzeros(const Options& options);

/// Reads or builds the system, and checks that it is square and that its sizes agree.
/// A file that holds only one triangle needs `problem.mirror`.
Problem load_problem(const Options& options);

/// The same for this rank's rows. Only rank 0 is sure to have the notes and the discretisation.
Problem load_problem(const Options& options, Ranks& ranks);

/// Nothing, unless the problem is one of which each rank can assemble or read its own rows, in multiples of `granule`.
std::optional<Problem> load_own_rows(const Options& options, Ranks& ranks, Offset granule);

/// Options from a file named .yaml, .yml or .json. A .msh file is `problem.mesh`, and any other `problem.matrix`.
Options options_for_file(const std::filesystem::path& path);

}  // namespace krylite::app
