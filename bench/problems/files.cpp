#include <numeric>

#include "bench/problems/problem.hpp"
#include "core/error.hpp"
#include "io/matrix/matrix_file.hpp"
#include "io/matrix/matrix_writer.hpp"

namespace krylite::bench {
namespace {

bool is_symmetric(const Csr<double>& a) {
    for (Index i = 0; i < a.rows; ++i) {
        for (Offset k = a.row_start[i]; k < a.row_start[i + 1]; ++k) {
            const auto last = a.column.begin() + a.row_start[a.column[k] + 1];
            const auto found = std::lower_bound(a.column.begin() + a.row_start[a.column[k]], last, i);
            if (a.value[k] != (found < last && *found == i ? a.value[found - a.column.begin()] : 0)) return false;
        }
    }
    return true;
}

}  // namespace

Problem read_problem(const std::filesystem::path& path) {
    AnyCsr any = io::read_matrix(path).matrix;
    auto* a = std::get_if<Csr<double>>(&any);
    if (a == nullptr || a->rows != a->columns) throw bad_input("the matrix must be real and square");
    Problem problem;
    problem.symmetric = is_symmetric(*a);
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
