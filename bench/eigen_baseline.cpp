#include <Eigen/IterativeLinearSolvers>

#include "bench/baseline.hpp"

namespace krylite::bench {
namespace {

/// Row-major, with both triangles: only so does Eigen use threads.
using SparseMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

class EigenBaseline : public Baseline {
public:
    explicit EigenBaseline(const Problem& problem)
        : problem_(problem),
          starts_(problem.a.row_start.begin(), problem.a.row_start.end()),
          a_(Eigen::Map<const SparseMatrix>(problem.a.rows, problem.a.columns, starts_.back(), starts_.data(),
                                            problem.a.column.data(), problem.a.value.data())),
          b_(Eigen::VectorXd::Map(problem.b.data(), problem.a.rows)) {}

    Measurement csr_product() override {
        Eigen::VectorXd y(a_.rows());
        const double ms = stopwatch_.queued_ms([&] { y.noalias() = a_ * b_; });
        return {
            .label = "Eigen", .run_ms = ms, .error = relative_residual(problem_.a, problem_.b, {y.begin(), y.end()})};
    }
    Measurement fastest_product() override { return csr_product(); }

    /// Always with Jacobi, and with BiCGSTAB in place of GMRES.
    Measurement solve(const VendorSolve& request) override {
        if (request.method == "cg")
            return solve_by<Eigen::ConjugateGradient<SparseMatrix, Eigen::Lower | Eigen::Upper>>("cg", request);
        return solve_by<Eigen::BiCGSTAB<SparseMatrix>>("bicgstab", request);
    }

    double transpose_ms() override {
        SparseMatrix result;
        return stopwatch_.median_ms([&] { result = {}; }, [&] { result = a_.transpose(); });
    }
    double square_ms() override {
        SparseMatrix result;
        return stopwatch_.median_ms([&] { result = {}; }, [&] { result = a_ * a_; });
    }

private:
    template <class Method>
    [[nodiscard]] Measurement solve_by(const std::string& name, const VendorSolve& request) const {
        Method method;
        method.setTolerance(request.rtol).setMaxIterations(request.max_iterations);
        Eigen::VectorXd x;
        Measurement figures{.label = name + "+jacobi"};
        figures.setup_ms = stopwatch_.median_ms([] {}, [&] { method.compute(a_); });
        figures.run_ms = stopwatch_.median_ms([] {}, [&] { x = method.solve(b_); });
        figures.iterations = int(method.iterations());
        figures.error = relative_residual(problem_.a, {x.begin(), x.end()}, problem_.b);
        return figures;
    }

    const Problem& problem_;
    std::vector<int> starts_;
    SparseMatrix a_;
    Eigen::VectorXd b_;
    Stopwatch stopwatch_{[] {}};
};

}  // namespace

std::unique_ptr<Baseline> make_eigen_baseline(const Problem& problem) {
    return std::make_unique<EigenBaseline>(problem);
}

}  // namespace krylite::bench
