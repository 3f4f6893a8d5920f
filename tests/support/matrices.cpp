#include "tests/support/matrices.hpp"

#include <Eigen/SparseLU>
#include <sstream>

namespace krylite::test {

namespace {

template <class T>
T draw(std::mt19937& random) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    const double first = uniform(random);
    if constexpr (std::is_same_v<T, double>) {
        return first;
    } else {
        return {first, uniform(random)};
    }
}

}  // namespace

Options options(const std::string& settings) {
    Options result;
    std::istringstream words(settings);
    for (std::string word; words >> word;) result.set(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    return result;
}

template <class T>
Sparse<T> from_entries(int rows, int columns, const Entries<T>& entries) {
    Sparse<T> a(rows, columns);
    a.setFromTriplets(entries.begin(), entries.end());
    return a;
}

template <class T>
Csr<T> to_csr(const Sparse<T>& a) {
    Csr<T> csr{Index(a.rows()), Index(a.cols()), {0}, {}, {}};
    for (int i = 0; i < a.rows(); ++i) {
        for (typename Sparse<T>::InnerIterator entry(a, i); entry; ++entry) {
            csr.column.push_back(Index(entry.col()));
            csr.value.push_back(entry.value());
        }
        csr.row_start.push_back(std::ssize(csr.column));
    }
    return csr;
}

template <class T>
Dense<T> random_vector(Eigen::Index size, unsigned seed) {
    std::mt19937 random(seed);
    Dense<T> v(size);
    for (T& value : v) value = draw<T>(random);
    return v;
}

template <class T>
Sparse<T> random_matrix(int rows, int columns, const std::function<int(int)>& length, unsigned seed) {
    std::mt19937 random(seed);
    Entries<T> entries;
    for (int i = 0; i < rows; ++i) {
        for (int k = length(i); k > 0; --k) {
            const auto j = int(random() % columns);
            entries.emplace_back(i, j, draw<T>(random));
        }
    }
    return from_entries(rows, columns, entries);
}

template <class T>
Sparse<T> grid_matrix(int nx, int ny, int nz, double contrast, double wind) {
    std::mt19937 random(7);
    Entries<T> entries;
    const int size = nx * ny * nz;
    for (int i = 0; i < size; ++i) {
        entries.emplace_back(i, i, 0.01);
        for (const auto& [step, count] : {std::pair(1, nx), std::pair(nx, ny), std::pair(nx * ny, nz)}) {
            const double face = 1 + contrast * std::abs(draw<double>(random));
            const int place = i / step % count;
            if (count == 1) continue;
            entries.emplace_back(i, i, face + (place == 0 ? 1 : 0) + wind);
            if (place + 1 == count) continue;
            entries.emplace_back(i + step, i + step, face);
            entries.emplace_back(i, i + step, -face);
            entries.emplace_back(i + step, i, -face - wind);
        }
    }
    return from_entries(size, size, entries);
}

template <class T>
Sparse<T> made_dominant(const Sparse<T>& a, bool hermitian) {
    const Sparse<T> base = hermitian ? Sparse<T>(a + Sparse<T>(a.adjoint())) : a;
    Entries<T> diagonal;
    for (int i = 0; i < a.rows(); ++i) diagonal.emplace_back(i, i, 0.5 + 1.2 * base.row(i).cwiseAbs().sum());
    return base + from_entries(int(a.rows()), int(a.rows()), diagonal);
}

template <class T>
Dense<T> solve_directly(const Sparse<T>& a, const Dense<T>& b) {
    return Eigen::SparseLU<Eigen::SparseMatrix<T>>(Eigen::SparseMatrix<T>(a)).solve(b);
}

template <class T>
Solution<T> solve(const Sparse<T>& a, const Dense<T>& b, const std::string& settings) {
    Solver<T> solver(upload(a), options(settings));
    Dense<T> x = Dense<T>::Zero(b.size());
    const Result result = solver.solve(in(b), out(x));
    std::string notes;
    for (const std::string& note : solver.notes()) notes += note + '\n';
    return {result, x, solver.config(), notes};
}

Sparse<double> layered_matrix(int nx, int ny, double contrast) {
    const auto conductivity = [=](int cell) { return cell / nx * 7 / ny % 2 == 0 ? contrast : 1; };
    Entries<double> entries;
    const auto link = [&](int i, int j) {
        const double face = std::min(conductivity(i), conductivity(j));
        entries.insert(entries.end(), {{i, i, face}, {j, j, face}, {i, j, -face}, {j, i, -face}});
    };
    for (int i = 0; i < nx * ny; ++i) {
        if (i % nx > 0) link(i, i - 1);
        if (i >= nx) link(i, i - nx);
        if (i < nx || i >= nx * (ny - 1)) entries.emplace_back(i, i, contrast);
    }
    return from_entries(nx * ny, nx * ny, entries);
}

#define INSTANTIATE(T)                                                                       \
    template Sparse<T> from_entries(int, int, const Entries<T>&);                            \
    template Csr<T> to_csr(const Sparse<T>&);                                                \
    template Dense<T> random_vector<T>(Eigen::Index, unsigned);                              \
    template Sparse<T> random_matrix<T>(int, int, const std::function<int(int)>&, unsigned); \
    template Sparse<T> grid_matrix<T>(int, int, int, double, double);                        \
    template Sparse<T> made_dominant(const Sparse<T>&, bool);                                \
    template Dense<T> solve_directly(const Sparse<T>&, const Dense<T>&);                     \
    template Solution<T> solve(const Sparse<T>&, const Dense<T>&, const std::string&);
INSTANTIATE(double)
INSTANTIATE(ComplexDouble)

}  // namespace krylite::test
