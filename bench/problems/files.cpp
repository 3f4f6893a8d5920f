#include <numeric>

#include "apps/inspect/statistics.hpp"
#include "bench/problems/problem.hpp"
#include "core/error.hpp"
#include "io/matrix/matrix_file.hpp"
#include "io/matrix/matrix_writer.hpp"

namespace krylite::bench {

Problem read_problem(const std::filesystem::path& path) {
    AnyCsr any = io::read_matrix(path).matrix;
    auto* a = std::get_if<Csr<double>>(&any);
    if (a == nullptr || a->rows != a->columns) throw bad_input("the matrix must be real and square");
    Problem problem;
    problem.symmetric = app::statistics_of(a->view()).symmetry.exact;
    for (Index i = 0; i < a->rows; ++i)
        problem.b.push_back(
            std::accumulate(a->value.begin() + a->row_start[i], a->value.begin() + a->row_start[i + 1], 0.0));
    problem.a = std::move(*a);
    return problem;
}

void save_problem(const Problem& problem, const std::filesystem::path& path) {
    io::OutputFile file(path);
    io::write_contents(file, {AnyCsr(problem.a), Dense<double>{problem.a.rows, 1, problem.b}});
    file.commit();
}

}  // namespace krylite::bench
