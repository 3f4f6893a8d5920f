// What each interface adds to a solve, and whether memory stays flat: krylite_interfaces [DEVICE [POINTS | memory]]
#include <dlfcn.h>
#include <fmt/core.h>
#include <malloc.h>

#include <chrono>

#include "krylite/eigen.hpp"
#include "krylite/krylite.h"

extern "C" int fortran_set_up(krylite_solver*, int rows, const int* row_start, const int* column, const double* value);
extern "C" int fortran_solve(krylite_solver*, int rows, const double* b, double* x);

namespace {

using SparseMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// The 3D Poisson equation, in host memory.
struct System {
    int rows;
    SparseMatrix a;
    Eigen::VectorXi starts_from_1, columns_from_1;
    Eigen::VectorXd b, x;

    explicit System(int points) : rows(points * points * points), a(rows, rows), b(Eigen::VectorXd::Ones(rows)), x(b) {
        a.reserve(Eigen::VectorXi::Constant(rows, 7));
        for (int i = 0; i < rows; ++i) {
            a.insert(i, i) = 6;
            for (const int stride : {1, points, points * points}) {
                if (i / stride % points == 0) continue;
                a.insert(i - stride, i) = -1;
                a.insert(i, i - stride) = -1;
            }
        }
        a.makeCompressed();
        starts_from_1 = Eigen::VectorXi::Map(a.outerIndexPtr(), rows + 1).array() + 1;
        columns_from_1 = Eigen::VectorXi::Map(a.innerIndexPtr(), a.nonZeros()).array() + 1;
    }
};

void require(bool is_fine) {
    if (!is_fine) throw std::runtime_error("a call failed");
}

/// Each interface's function does the set-up, and returns a solve from a zero guess.
using Solve = std::function<void()>;
using Handle = std::shared_ptr<krylite_solver>;

Solve by_cpp(System& s, const krylite::Options& options) {
    const std::size_t rows = s.rows, entries = s.a.nonZeros();
    const krylite::SparseView<double> a{.rows = s.rows,
                                        .columns = s.rows,
                                        .row = std::span(s.a.outerIndexPtr(), rows + 1),
                                        .column = std::span(s.a.innerIndexPtr(), entries),
                                        .value = {s.a.valuePtr(), entries}};
    return [&s, rows, solver = std::make_shared<krylite::Solver<double>>(a, options)] {
        s.x.setZero();
        require(bool(solver->solve({s.b.data(), rows}, {s.x.data(), rows})));
    };
}

Solve by_eigen(System& s, const krylite::Options& options) {
    return [&s, solver = std::make_shared<krylite::EigenSolver<SparseMatrix>>(s.a, options)] {
        s.x = solver->solve(s.b);
        require(solver->info() == Eigen::Success);
    };
}

Handle create(const krylite::Options& options) {
    Handle solver(krylite_create(), krylite_destroy);
    for (const auto& [key, value] : options.values())
        require(krylite_set_option(solver.get(), key.c_str(), value.c_str()) == KRYLITE_OK);
    return solver;
}

Handle set_up_in_c(const System& s, const krylite::Options& options) {
    Handle solver = create(options);
    const krylite_matrix a{.layout = KRYLITE_CSR,
                           .base = 0,
                           .rows = s.rows,
                           .row = krylite_int32s(s.a.outerIndexPtr(), s.rows + 1),
                           .column = krylite_int32s(s.a.innerIndexPtr(), s.a.nonZeros()),
                           .value = krylite_reals(s.a.valuePtr(), s.a.nonZeros())};
    require(krylite_set_matrix(solver.get(), &a, nullptr) == KRYLITE_OK);
    return solver;
}

void solve_in_c(System& s, const Handle& solver) {
    s.x.setZero();
    require(krylite_solve(solver.get(), krylite_reals(s.b.data(), s.rows), krylite_reals(s.x.data(), s.rows), 1) ==
            KRYLITE_OK);
}

Solve by_c(System& s, const krylite::Options& options) {
    return [&s, solver = set_up_in_c(s, options)] { solve_in_c(s, solver); };
}

#ifdef KRYLITE_HAS_FORTRAN
Solve by_fortran(System& s, const krylite::Options& options) {
    const Handle solver = create(options);
    require(fortran_set_up(solver.get(), s.rows, s.starts_from_1.data(), s.columns_from_1.data(), s.a.valuePtr()) == 0);
    return [&s, solver] { require(fortran_solve(solver.get(), s.rows, s.b.data(), s.x.data()) == 0); };
}
#endif

template <class Action>
void keep_best_time(double& best, const Action& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void time_interfaces(const krylite::Options& options, int points) {
    struct Row {
        const char* name;
        Solve (*set_up)(System&, const krylite::Options&);
        double large_set_up = HUGE_VAL, large_solve = HUGE_VAL, small_solve = HUGE_VAL;
    };
    std::vector<Row> rows{{"C++", by_cpp}, {"Eigen", by_eigen}, {"C", by_c}};
#ifdef KRYLITE_HAS_FORTRAN
    rows.push_back({"Fortran", by_fortran});
#endif
    System large(points), small(4);
    // Taking turns spreads the machine's drift over all of them.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    for (int round = 0; round < 7 && std::chrono::steady_clock::now() < deadline; ++round) {
        for (Row& row : rows) {
            Solve solve;
            keep_best_time(row.large_set_up, [&] { solve = row.set_up(large, options); });
            keep_best_time(row.large_solve, solve);
            solve = row.set_up(small, options);
            for (int k = 0; k < 300; ++k) keep_best_time(row.small_solve, solve);
        }
    }
    const Row& cpp = rows.front();
    fmt::print("{} and {} rows\ninterface  set-up ms   solve ms  both / C++   small us   added us\n", large.rows,
               small.rows);
    for (const Row& row : rows) {
        fmt::print("{:9} {:10.3f} {:10.3f} {:11.3f} {:10.2f} {:10.2f}\n", row.name, 1e3 * row.large_set_up,
                   1e3 * row.large_solve, (row.large_set_up + row.large_solve) / (cpp.large_set_up + cpp.large_solve),
                   1e6 * row.small_solve, 1e6 * (row.small_solve - cpp.small_solve));
    }
}

/// As the driver sees it, for the whole GPU. It is looked up so that this program needs no CUDA toolkit.
std::size_t gpu_bytes_in_use() {
    void* const entry = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemGetInfo_v2");
    std::size_t unused = 0, total = 0;
    require(entry != nullptr && reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(entry)(&unused, &total) == 0);
    return total - unused;
}

void watch_memory(const krylite::Options& options, bool on_gpu) {
    System s(4);
    fmt::print("cycles of create, update, solve and destroy   heap bytes    GPU bytes\n");
    for (int cycle = 1; cycle <= 10'000; ++cycle) {
        {
            const Handle solver = set_up_in_c(s, options);
            require(krylite_update_values(solver.get(), krylite_reals(s.a.valuePtr(), s.a.nonZeros())) == KRYLITE_OK);
            solve_in_c(s, solver);
        }
        if (cycle != 100 && cycle % 2500 != 0) continue;
        const auto heap = mallinfo2();
        fmt::print("{:43} {:12} {:12}\n", cycle, heap.uordblks + heap.hblkhd, on_gpu ? gpu_bytes_in_use() : 0);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const krylite::Context context(argc > 1 ? argv[1] : "auto");
    fmt::print("{}\n", context.hardware());
    if (argc > 2 && std::string_view(argv[2]) == "memory") {
        watch_memory({{"device", context.name()}}, context.name() != "cpu");
        return 0;
    }
    const int points = argc > 2 ? std::stoi(argv[2]) : 100;
    if (points < 1 || points > 600) throw std::runtime_error("POINTS must be from 1 to 600");
    time_interfaces({{"device", context.name()}, {"solver.method", "cg"}, {"preconditioner.type", "jacobi"}}, points);
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\nusage: krylite_interfaces [DEVICE [POINTS | memory]]\n", error.what());
    return 1;
}
