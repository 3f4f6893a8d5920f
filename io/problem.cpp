#include "io/problem.hpp"

#include <numeric>

#include "core/error.hpp"
#include "io/host_memory.hpp"
#include "io/text.hpp"
#include "problems/poisson.hpp"
#include "problems/random_matrix.hpp"

namespace krylite::io {
namespace {

constexpr Option matrix_option{.key = "problem.matrix",
                               .kind = Option::Kind::path,
                               .fallback = "",
                               .help = "The matrix: Matrix Market or PETSc binary, plain or compressed"};
constexpr Option equation_option{.key = "problem.equation",
                                 .fallback = "",
                                 .words = "poisson",
                                 .help = "A built-in problem on problem.grid, in place of problem.matrix"};
constexpr Option rhs_option{.key = "problem.rhs",
                            .kind = Option::Kind::path,
                            .fallback = "ones",
                            .words = "ones|row_sums|matrix_file",
                            .help =
                                "The right-hand side. With row_sums, x is all ones. If this key is not given and "
                                "the matrix file holds a right-hand side, that is used (matrix_file)"};
constexpr Option guess_option{.key = "problem.initial_guess",
                              .kind = Option::Kind::path,
                              .fallback = "zeros",
                              .words = "zeros",
                              .help = "Where the iteration starts"};

template <class Any>
std::pair<Index, Index> shape_of(const Any& any) {
    return std::visit([](const auto& array) { return std::pair(array.rows, array.columns); }, any);
}

/// A single row of the right length is taken as a column.
AnyDense with_length(AnyDense vectors, Index length, std::string_view file, std::string_view role) {
    const auto [rows, columns] = shape_of(vectors);
    if (rows == 1 && columns == length) {
        std::visit([](auto& dense) { std::swap(dense.rows, dense.columns); }, vectors);
    } else if (rows != length || (columns == 0 && length > 0)) {
        throw bad_input("{}: sizes differ: the {} is {} x {}, but the matrix has {} rows", file, role, rows, columns,
                        length);
    }
    return vectors;
}

AnyDense load_vectors(const std::string& path, Index length, std::string_view role, std::vector<std::string>& notes) {
    VectorFile file = read_vectors(path);
    notes.insert(notes.end(), file.notes.begin(), file.notes.end());
    return with_length(std::move(file.vectors), length, path, role);
}

template <class T>
AnyDense row_sums(const Csr<T>& a) {
    Dense<T> sums{a.rows, 1, large_array<T>(a.rows)};
#pragma omp parallel for if (a.rows > 16384)
    for (Index row = 0; row < a.rows; ++row) {
        sums.value[row] =
            std::accumulate(a.value.data() + a.row_start[row], a.value.data() + a.row_start[row + 1], T(0));
    }
    return sums;
}

AnyDense load_rhs(const Options& options, MatrixFile& file) {
    const Index rows = shape_of(file.matrix).first;
    const std::string source = rhs_option.text(options);
    if (source == "ones") return Dense<double>{rows, 1, std::vector<double>(rows, 1)};
    if (source == "row_sums") return std::visit([](const auto& a) { return row_sums(a); }, file.matrix);
    if (source != "matrix_file") return load_vectors(source, rows, "right-hand side", file.notes);
    if (!file.rhs) throw bad_input("{} is matrix_file, but no right-hand side comes with the matrix", rhs_option.key);
    return with_length(std::move(*file.rhs), rows, matrix_option.text(options), "right-hand side");
}

AnyDense load_guess(const Options& options, const AnyDense& b, std::vector<std::string>& notes) {
    const auto [rows, columns] = shape_of(b);
    const std::string source = guess_option.text(options);
    if (source == "zeros") {
        return Dense<double>{rows, columns, large_array<double>(static_cast<std::size_t>(rows) * columns)};
    }
    AnyDense guess = load_vectors(source, rows, "initial guess", notes);
    if (shape_of(guess).second != columns) {
        throw bad_input("{}: sizes differ: the initial guess has {} columns, but the right-hand side has {}", source,
                        shape_of(guess).second, columns);
    }
    return guess;
}

Csr<Complex> as_complex(AnyCsr any) {
    auto* a = std::get_if<Csr<double>>(&any);
    if (a == nullptr) return std::get<Csr<Complex>>(std::move(any));
    return {a->rows, a->columns, std::move(a->row_start), std::move(a->column),
            std::vector<Complex>(a->value.begin(), a->value.end())};
}

Dense<Complex> as_complex(AnyDense any) {
    const auto* real = std::get_if<Dense<double>>(&any);
    if (real == nullptr) return std::get<Dense<Complex>>(std::move(any));
    return {real->rows, real->columns, std::vector<Complex>(real->value.begin(), real->value.end())};
}

decltype(Problem::system) of_one_type(AnyCsr a, AnyDense b, AnyDense x) {
    if (a.index() == 0 && b.index() == 0 && x.index() == 0) {
        return System<double>{std::get<0>(std::move(a)), std::get<0>(std::move(b)), std::get<0>(std::move(x))};
    }
    return System<Complex>{as_complex(std::move(a)), as_complex(std::move(b)), as_complex(std::move(x))};
}

}  // namespace

OptionTable problem_option_table() {
    OptionTable table{matrix_option, rhs_option, guess_option, equation_option};
    for (const Option& option : problems::grid_option_table()) table.push_back(option);
    for (const Option& option : problems::random_option_table()) table.push_back(option);
    return table;
}

MatrixFile load_matrix(const Options& options) {
    std::vector<std::string_view> given;
    for (const Option& source : {matrix_option, equation_option, problems::generator_option}) {
        if (source.is_set(options)) given.push_back(source.key);
    }
    if (given.empty()) {
        throw bad_input("there is no problem to solve: give {}, {} or {}", matrix_option.key, equation_option.key,
                        problems::generator_option.key);
    }
    if (given.size() > 1) throw bad_input("there are two problems: give either {} or {}", given[0], given[1]);
    if (equation_option.is_set(options)) return {problems::poisson(options)};
    if (problems::generator_option.is_set(options)) return {problems::random_matrix(options)};
    return read_matrix(matrix_option.text(options));
}

Problem load_problem(const Options& options) {
    MatrixFile file = load_matrix(options);
    if (const auto [rows, columns] = shape_of(file.matrix); rows != columns) {
        throw bad_input("{}: the matrix must be square, but it has {} rows and {} columns", matrix_option.text(options),
                        rows, columns);
    }
    Options config = options;
    if (file.rhs && !rhs_option.is_set(options)) config.set(rhs_option.key, "matrix_file");
    AnyDense b = load_rhs(config, file);
    AnyDense x = load_guess(config, b, file.notes);
    return {of_one_type(std::move(file.matrix), std::move(b), std::move(x)), config, std::move(file.notes)};
}

Options options_for_file(const std::filesystem::path& path) {
    const std::string ending = lower_case(path.extension().string());
    if (ending == ".yaml" || ending == ".yml" || ending == ".json") return Options::from_file(path);
    return {{matrix_option.key, path.string()}};
}

}  // namespace krylite::io
