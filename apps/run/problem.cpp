#include "apps/run/problem.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "api/option_table.hpp"
#include "apps/run/launch.hpp"
#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/keys.hpp"
#include "io/matrix/matrix_forms.hpp"
#include "io/matrix/triangle.hpp"
#include "io/mesh/gmsh.hpp"
#include "problems/box.hpp"
#include "problems/differences/differences.hpp"
#include "problems/elements/elements.hpp"
#include "problems/mesh/meshing.hpp"
#include "problems/random_matrix.hpp"

namespace krylite::app {
namespace {

namespace keys = problems::keys;

io::PetscValues petsc_values(const Options& options) {
    const std::vector<std::string_view> words = split(io::keys::petsc_values.words, "|");
    return static_cast<io::PetscValues>(std::ranges::find(words, io::keys::petsc_values.text(options)) - words.begin());
}

bool asks_to_mirror(const Options& options) {
    return io::keys::mirror.is_set(options) && !io::keys::mirror.is(options, "false");
}

/// Whether a triangle would come from a file, with no word from the user on what it means.
bool leaves_triangle_open(const Options& options) {
    return io::keys::matrix.is_set(options) && !io::keys::mirror.is_set(options);
}

/// The whole matrix or, with a distribution, this rank's rows.
struct Rows : io::MatrixFile {
    const Distribution* distribution = nullptr;
};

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

AnyDense load_vectors(const Options& options, const Option& source, std::string_view role, Rows& system,
                      std::optional<AnyDense>& embedded) {
    const Index length = shape_of(system.matrix).first;
    const std::string path = source.text(options);
    if (path == "matrix_file" || (path == "equation" && source.key == io::keys::rhs.key)) {
        if (!embedded) throw bad_input("{} is {}, but no {} comes with the matrix", source.key, path, role);
        return with_length(std::move(*embedded), length, io::keys::matrix.text(options), role);
    }
    const Distribution* distribution = system.distribution;
    AnyDense whole;
    on_first_rank(distribution != nullptr ? distribution->ranks : nullptr, [&] {
        const Offset rows = distribution != nullptr ? distribution->rows() : length;
        problems::check_index_limit(double(rows), "unknowns");
        io::VectorFile file = io::read_vectors(path, petsc_values(options));
        system.notes.insert(system.notes.end(), file.notes.begin(), file.notes.end());
        whole = with_length(std::move(file.vectors), Index(rows), path, role);
    });
    if (distribution == nullptr) return whole;
    if (on_any(distribution->ranks, whole.index() != 0) && whole.index() == 0) whole = Dense<ComplexDouble>{};
    return std::visit([&](auto& dense) { return AnyDense(distribution->spread(std::move(dense))); }, whole);
}

template <class T>
AnyDense row_sums(const Csr<T>& a) {
    Dense<T> sums{a.rows, 1, large_array<T>(a.rows)};
#pragma omp parallel for if (a.rows > 16384)
    for (Index row = 0; row < a.rows; ++row) {
        T sum = 0;
        double rounding = 0;
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
            sum += a.value[k];
            rounding += std::numeric_limits<double>::epsilon() * std::abs(a.value[k]);
        }
        // A floating matrix would get a b of pure rounding error, for which there is no solution.
        const auto length = static_cast<double>(a.row_start[row + 1] - a.row_start[row]);
        sums.value[row] = std::abs(sum) <= length * rounding ? T(0) : sum;
    }
    return sums;
}

AnyDense load_rhs(const Options& options, Rows& file) {
    const Index rows = shape_of(file.matrix).first;
    const std::string source = io::keys::rhs.text(options);
    if (source == "ones") return Dense<double>{rows, 1, std::vector<double>(rows, 1)};
    if (source == "row_sums") return std::visit([](const auto& a) { return row_sums(a); }, file.matrix);
    return load_vectors(options, io::keys::rhs, "right-hand side", file, file.rhs);
}

AnyDense load_guess(const Options& options, const AnyDense& b, Rows& file) {
    const auto [rows, columns] = shape_of(b);
    const std::string source = io::keys::initial_guess.text(options);
    if (source == "zeros") {
        return Dense<double>{rows, columns, large_array<double>(static_cast<std::size_t>(rows) * columns)};
    }
    AnyDense guess = load_vectors(options, io::keys::initial_guess, "initial guess", file, file.guess);
    if (shape_of(guess).second != columns) {
        throw bad_input("{}: sizes differ: the initial guess has {} columns, but the right-hand side has {}", source,
                        shape_of(guess).second, columns);
    }
    return guess;
}

AnyDense load_if_named(const Options& options, const Option& source, std::string_view role, Rows& file) {
    std::optional<AnyDense> none;
    return source.is_set(options) ? load_vectors(options, source, role, file, none) : AnyDense{};
}

std::map<std::string, Dense<double>> load_data(const Options& options, Rows& file) {
    std::map<std::string, Dense<double>> data;
    for (const Option& source : data_option_table()) {
        if (!source.is_set(options)) continue;
        AnyDense read = load_if_named(options, source, "table of " + data_name(source), file);
        auto* table = std::get_if<Dense<double>>(&read);
        if (table == nullptr || table->columns != 1)
            throw bad_input("{}: {} takes one real number for each row", source.text(options), source.key);
        data[data_name(source)] = std::move(*table);
    }
    return data;
}

/// The file has a row for each node, and the solver takes them in the order of the unknowns.
Dense<double> load_coordinates(const Options& options, Index rows) {
    if (!io::keys::coordinates.is_set(options)) return {};
    const std::string path = io::keys::coordinates.text(options);
    const AnyDense read = io::read_vectors(path, petsc_values(options)).vectors;
    const auto [nodes, axes] = shape_of(read);
    const auto* table = std::get_if<Dense<double>>(&read);
    if (table == nullptr || axes < 2 || axes > 3 || Offset{nodes} * axes != rows) {
        throw bad_input(
            "{}: sizes differ: {} rows need a real table of 2 or 3 columns and as many numbers in all, but this is {} "
            "x {}",
            path, rows, nodes, axes);
    }
    return io::from_rows(axes, nodes, table->value);
}

Csr<ComplexDouble> as_complex(AnyCsr any) {
    auto* a = std::get_if<Csr<double>>(&any);
    if (a == nullptr) return std::get<Csr<ComplexDouble>>(std::move(any));
    return {a->rows, a->columns, std::move(a->row_start), std::move(a->column),
            std::vector<ComplexDouble>(a->value.begin(), a->value.end())};
}

Dense<ComplexDouble> as_complex(AnyDense any) {
    const auto* real = std::get_if<Dense<double>>(&any);
    if (real == nullptr) return std::get<Dense<ComplexDouble>>(std::move(any));
    return {real->rows, real->columns, std::vector<ComplexDouble>(real->value.begin(), real->value.end())};
}

template <class... Vectors>
decltype(Problem::system) of_one_type(AnyCsr a, Vectors... vectors) {
    if ((a.index() + ... + vectors.index()) == 0)
        return System<double>{std::get<0>(std::move(a)), std::get<0>(std::move(vectors))...};
    return System<ComplexDouble>{as_complex(std::move(a)), as_complex(std::move(vectors))...};
}

std::optional<problems::Mesh> read_mesh(const Options& options) {
    if (!keys::mesh.is_set(options)) return std::nullopt;
    io::InputFile file(keys::mesh.text(options));
    return io::read_gmsh(file);
}

/// Nothing if the problem is a matrix.
std::shared_ptr<const problems::Discretisation> discretise(const Options& options) {
    std::vector<std::string_view> given;
    for (const Option& source : {io::keys::matrix, keys::equation, problems::generator_option}) {
        if (source.is_set(options)) given.push_back(source.key);
    }
    if (given.size() > 1) throw bad_input("there are two problems: give either {} or {}", given[0], given[1]);
    problems::check_keys_apply(options);
    if (given.empty()) {
        throw bad_input("there is no problem to solve: give {}, {} or {}", io::keys::matrix.key, keys::equation.key,
                        problems::generator_option.key);
    }
    if (!keys::equation.is_set(options)) return nullptr;
    if (problems::uses_elements(options)) return problems::linear_elements(options, read_mesh(options));
    return std::make_shared<problems::Differences>(options);
}

/// An equation's system. Finite coefficients can still overflow.
FileContents checked(const Options& options, FileContents system) {
    for (const std::vector<double>* values :
         {&std::get<0>(std::get<AnyCsr>(system.first)).value, &std::get<0>(*system.rhs).value}) {
        parallel_ranges(values->size(), [&](std::size_t begin, std::size_t end) {
            if (std::all_of(values->data() + begin, values->data() + end, [](double v) { return std::isfinite(v); }))
                return;
            throw bad_input(
                "the assembled system overflows; choose units that keep the coefficients and lengths nearer 1");
        });
    }
    if (problems::is_model_problem(options) && !problems::uses_elements(options)) system.rhs.reset();
    return system;
}

FileContents contents_of(const Options& options, const problems::Discretisation* discretisation) {
    if (discretisation != nullptr) return checked(options, discretisation->system());
    if (problems::generator_option.is_set(options)) return {AnyCsr(problems::random_matrix(options))};
    io::InputFile file(io::keys::matrix.text(options));
    FileContents contents = io::read_contents(file, io::Wanted::matrix, petsc_values(options));
    if (!asks_to_mirror(options)) return contents;
    std::optional<io::Symmetry> symmetry;
    if (!io::keys::mirror.flag(options)) {
        symmetry = io::keys::mirror.is(options, "hermitian") ? io::Symmetry::hermitian : io::Symmetry::symmetric;
    }
    contents.first = io::mirror_triangle(io::as_sparse(std::move(contents.first)), symmetry, file.name());
    return contents;
}

/// Where the user leaves b to a matrix file, says what that gave.
void account_for_rhs(const Options& options, io::MatrixFile& file) {
    if (!io::keys::matrix.is_set(options)) return;
    if (io::keys::rhs.is_set(options) && !io::keys::rhs.is(options, "matrix_file")) return;
    const auto& [origin, fault] = file.rhs_remarks;
    if (!fault.empty()) throw bad_input("{}; name the right-hand side with {}", fault, io::keys::rhs.key);
    if (!origin.empty()) file.notes.push_back("b is read from " + origin);
    if (!file.rhs) file.notes.emplace_back("no right-hand side is named or comes with the matrix, so b is all ones");
}

/// Adds the vectors to a matrix.
Problem completed(const Options& options, Rows file,
                  const std::shared_ptr<const problems::Discretisation>& discretisation) {
    account_for_rhs(options, file);
    Options config = options;
    if (file.rhs && !io::keys::rhs.is_set(options))
        config.set(io::keys::rhs.key, discretisation ? "equation" : "matrix_file");
    if (discretisation)
        config.set(keys::discretisation.key, problems::uses_elements(options) ? "elements" : "differences");
    AnyDense b = load_rhs(config, file);
    AnyDense x = load_guess(config, b, file);
    AnyDense null_space = load_if_named(config, io::keys::null_space, "null space", file);
    AnyDense near_null_space = load_if_named(config, io::keys::near_null_space, "near-null space", file);
    std::map<std::string, Dense<double>> data = load_data(config, file);
    auto system = of_one_type(std::move(file.matrix), std::move(b), std::move(x), std::move(null_space),
                              std::move(near_null_space));
    std::visit([&](auto& typed) { typed.coordinates = load_coordinates(config, typed.a.rows); }, system);
    std::visit([&](auto& typed) { typed.data = std::move(data); }, system);
    if (auto* real = std::get_if<0>(&system);
        discretisation && real != nullptr && !io::keys::coordinates.is_set(config))
        real->coordinates = discretisation->coordinates();
    if (keys::exact.is_set(config) && (!io::keys::rhs.is(config, "equation") || system.index() != 0))
        throw bad_input("{} needs a real system with the equation's own right-hand side", keys::exact.key);
    return {std::move(system), config, std::move(file.notes), discretisation};
}

}  // namespace

std::string rhs_origin(const Options& config) {
    const std::string source = io::keys::rhs.text(config);
    if (source == "ones") return "all ones";
    if (source == "row_sums") return "the row sums of A";
    if (source == "equation") return "from the equation";
    return source == "matrix_file" ? "comes with the matrix in " + io::keys::matrix.text(config) : "from " + source;
}

problems::Mesh load_mesh(const Options& options) {
    std::optional<problems::Mesh> from_file = read_mesh(options);
    return from_file ? problems::refined(std::move(*from_file), options)
                     : problems::box_mesh(problems::grid_of(options));
}

FileContents load_contents(const Options& options) { return contents_of(options, discretise(options).get()); }

io::MatrixFile load_matrix(const Options& options) { return io::as_matrix(load_contents(options)); }

Problem load_problem(const Options& options) {
    const auto discretisation = discretise(options);
    io::MatrixFile file = io::as_matrix(contents_of(options, discretisation.get()));
    if (const auto [rows, columns] = shape_of(file.matrix); rows != columns) {
        throw bad_input("{}: the matrix must be square, but it has {} rows and {} columns",
                        io::keys::matrix.text(options), rows, columns);
    }
    if (leaves_triangle_open(options)) io::refuse_lone_triangle(file.matrix, io::keys::matrix.text(options));
    return completed(options, {std::move(file)}, discretisation);
}

std::optional<Problem> load_own_rows(const Options& options, Ranks& ranks, Offset granule) {
    if (io::keys::coordinates.is_set(options) || asks_to_mirror(options)) return std::nullopt;
    Distribution distribution;
    const auto own_rows = [&](Offset rows) {
        distribution = Distribution::even(ranks, rows, std::gcd(rows, granule));
        return std::pair(distribution.first(), distribution.last());
    };
    std::shared_ptr<const problems::Discretisation> discretisation;
    std::optional<FileContents> contents;
    std::vector<std::int64_t> wide_column;
    ranks.agree([&] {
        if (keys::equation.is_set(options) && problems::uses_elements(options)) return;
        discretisation = discretise(options);
        if (const auto* grid = dynamic_cast<const problems::Differences*>(discretisation.get())) {
            const auto [first, last] = own_rows(grid->unknowns());
            problems::check_index_limit(double(last - first), "unknowns");
            problems::RowBlock<std::int64_t> block = grid->rows<std::int64_t>(first, last);
            const auto rows = Index(last - first);
            wide_column = std::move(block.column);
            contents =
                checked(options, {AnyCsr(Csr<double>{rows, 0, std::move(block.row_start), {}, std::move(block.value)}),
                                  Dense<double>{rows, 1, std::move(block.rhs)}});
        } else if (io::keys::matrix.is_set(options)) {
            contents = io::read_petsc_rows(io::keys::matrix.text(options), petsc_values(options), own_rows);
        }
    });
    if (on_any(&ranks, !contents) || !contents) return std::nullopt;
    io::MatrixFile file = io::as_matrix(std::move(*contents));
    const auto on_any_rank = [&](bool holds) { return on_any(&ranks, holds); };
    // Only the whole matrix can settle that.
    if (leaves_triangle_open(options) &&
        io::may_be_triangle(file.matrix, distribution.first(), distribution.rows(), on_any_rank))
        return std::nullopt;
    Problem problem = completed(options, {std::move(file), &distribution}, discretisation);
    problem.distribution = std::move(distribution);
    problem.wide_column = std::move(wide_column);
    return problem;
}

double least_nonzeros(const Options& options) try {
    constexpr double most_bytes_each = 50;  // in Matrix Market or Gmsh text
    const auto in_file = [&](const Option& source) {
        std::error_code unknown;
        const std::uintmax_t bytes = std::filesystem::file_size(source.text(options), unknown);
        return unknown ? 0 : double(bytes) / most_bytes_each;
    };
    if (!keys::equation.is_set(options)) return in_file(io::keys::matrix);
    if (keys::mesh.is_set(options)) return std::ldexp(in_file(keys::mesh), 2 * keys::refine.integer(options));
    const problems::Grid grid = problems::grid_of(options);
    return 2.0 * grid.dimensions * double(grid.point_count());
} catch (const Error&) {
    return 0;  // loading will name the first fault
}

Options options_for_file(const std::filesystem::path& path) {
    const std::string ending = lower_case(path.extension().string());
    if (ending == ".yaml" || ending == ".yml" || ending == ".json") return Options::from_file(path);
    if (ending == ".msh" || lower_case(path.stem().extension().string()) == ".msh")
        return {{keys::mesh.key, path.string()}};
    return {{io::keys::matrix.key, path.string()}};
}

}  // namespace krylite::app
