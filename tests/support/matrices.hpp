// Seeded test matrices, and Eigen's answers for them.
#pragma once

#include <Eigen/SparseCore>
#include <complex>
#include <random>
#include <string>
#include <vector>

#include "krylite/krylite.hpp"
#include "tests/support/catch.hpp"

namespace krylite::test {

using ComplexDouble = std::complex<double>;
template <class T>
using Sparse = Eigen::SparseMatrix<T, Eigen::RowMajor>;
template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T>
using Entries = std::vector<Eigen::Triplet<T>>;

/// One for the whole run, since starting a GPU is slow.
inline const Context& context() {
    static const Context* const shared = new Context(device());
    return *shared;
}

/// From text such as "solver.method=cg storage.format=ell".
Options options(const std::string& settings);

template <class T>
Sparse<T> from_entries(int rows, int columns, const Entries<T>& entries);
template <class T>
Csr<T> to_csr(const Sparse<T>& a);
template <class T>
Matrix<T> upload(const Sparse<T>& a) {
    return {context(), to_csr(a).view()};
}

/// Uniform in [-1, 1), in both parts.
template <class T>
Dense<T> random_vector(Eigen::Index size, unsigned seed = 1);
/// Row i has about length(i) entries, anywhere.
template <class T>
Sparse<T> random_matrix(int rows, int columns, const std::function<int(int)>& length, unsigned seed = 1);
/// A 7-point stencil, positive definite when `wind` is zero. Each face weighs from 1 to 1 + `contrast`.
template <class T>
Sparse<T> grid_matrix(int nx, int ny, int nz, double contrast = 0, double wind = 0);
/// Finite volumes on nx by ny cells, held at both ends of y, in seven layers that conduct `contrast` and 1 in turn. For
/// a whole `contrast` all entries are whole numbers, so A times whole numbers is exact.
Sparse<double> layered_matrix(int nx, int ny, double contrast);
/// `a` with a diagonal that outweighs each row, after making it Hermitian if asked.
template <class T>
Sparse<T> made_dominant(const Sparse<T>& a, bool hermitian);
/// By sparse LU.
template <class T>
Dense<T> solve_directly(const Sparse<T>& a, const Dense<T>& b);

template <class T>
std::span<const T> in(const Dense<T>& v) {
    return {v.data(), std::size_t(v.size())};
}
template <class T>
std::span<T> out(Dense<T>& v) {
    return {v.data(), std::size_t(v.size())};
}
template <class T>
double relative_error(const Dense<T>& found, const Dense<T>& exact) {
    const double size = exact.stableNorm();
    return Dense<T>(found - exact).stableNorm() / (size > 0 ? size : 1);
}

template <class T>
struct Solution {
    Result result;
    Dense<T> x;
    Options config;
    std::string notes;
};

/// From a zero guess.
template <class T>
Solution<T> solve(const Sparse<T>& a, const Dense<T>& b, const std::string& settings = "");

}  // namespace krylite::test
