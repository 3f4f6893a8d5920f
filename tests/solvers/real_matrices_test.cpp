// Public matrices, from the folder that KRYLITE_DATA names.
#include <algorithm>
#include <filesystem>

#include "io/matrix/matrix_file.hpp"
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// Over right-hand sides that differ from b in their last bits.
int median_iterations(const Matrix<double>& a, const Options& settings, const std::vector<double>& b) {
    Solver<double> solver(a, settings);
    std::array<int, 9> counts{};
    for (unsigned seed = 0; seed < counts.size(); ++seed) {
        const Dense<double> load = Dense<double>::Map(b.data(), a.rows()).array() *
                                   (1 + 1e-15 * random_vector<double>(a.rows(), seed).array());
        Dense<double> x = Dense<double>::Zero(a.rows());
        counts[seed] = solver.solve(in(load), out(x)).iterations;
    }
    std::ranges::sort(counts);
    return counts[counts.size() / 2];
}

}  // namespace

TEST_CASE("Real matrices take as many iterations as on the CPU in plain CSR", "[.][real]") {
    const char* data = std::getenv("KRYLITE_DATA");
    if (data == nullptr) {
        WARN("skipped: KRYLITE_DATA is not set");
        return;
    }
    int compared = 0;
    int close = 0;
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(data) / "matrices")) {
        const std::string name = file.path().filename();
        if (name.find(".mtx") == std::string::npos || name.find("_b.") != std::string::npos) continue;
        if (name == "nos7.mtx") continue;  // rounding alone decides whether it reaches 1e-8
        const io::MatrixFile read = io::read_matrix(file.path());
        const auto* a = std::get_if<Csr<double>>(&read.matrix);
        if (a == nullptr || a->nonzeros() > 100'000) continue;
        const Matrix<double> here(context(), a->view());
        const Matrix<double> on_cpu(Context("cpu"), a->view());
        std::vector<double> b(a->rows);
        Product<double>(on_cpu).apply(std::vector<double>(a->rows, 1), b);
        for (const std::string method : {"cg", "bicgstab", "gmres"}) {
            for (const std::string type : {"none", "jacobi", "ilu0"}) {
                const std::string settings =
                    "solver.stop=plain solver.method=" + method + " preconditioner.type=" + type;
                std::vector<double> x(a->rows);
                const Result reference =
                    Solver<double>(on_cpu, options(settings + " storage.format=csr solver.max_iterations=500"))
                        .solve(b, x);
                if (!reference) continue;
                std::ranges::fill(x, 0);
                const Result found = Solver<double>(here, options(settings)).solve(b, x);
                INFO(name << ", " << settings << ": " << found.iterations << " against " << reference.iterations);
                CHECK(found.status == Status::converged);
                int ours = found.iterations, theirs = reference.iterations;
                // Rounding alone moves BiCGSTAB on orsirr_1 between 300 and 1200 steps, so one draw proves nothing.
                if (method == "bicgstab" && ours > 2 * theirs) {
                    ours = median_iterations(here, options(settings), b);
                    theirs = median_iterations(on_cpu, options(settings + " storage.format=csr"), b);
                }
                CHECK(ours <= (method == "bicgstab" ? 2 : 1.15) * theirs + 3);
                ++compared;
                close += std::abs(found.iterations - reference.iterations) <= 1 + reference.iterations / 20 ? 1 : 0;
            }
        }
    }
    CHECK(close > 0.8 * compared);
}

}  // namespace krylite::test
