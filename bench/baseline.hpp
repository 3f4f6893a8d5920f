#pragma once

#include <memory>

#include "bench/measurement.hpp"
#include "bench/task.hpp"
#include "krylite/matrix.hpp"

namespace krylite::bench {

/// What Krylite is compared with on one problem. Products and solves are measured on first use, and only once.
class Baseline {
public:
    virtual ~Baseline() = default;

    virtual Measurement csr_product() = 0;
    virtual Measurement fastest_product() = 0;
    virtual Measurement solve(const VendorSolve& request) = 0;
    virtual double transpose_ms() = 0;
    /// A times A, pattern and values.
    virtual double square_ms() = 0;
};

/// Solvers written with cuSPARSE and cuBLAS calls, on cuSPARSE's fastest format, whose conversion is not charged.
/// Both arguments must outlive the result. Only a build with CUDA defines this.
std::unique_ptr<Baseline> make_vendor_baseline(const Problem& problem, const Matrix<double>& resident);

/// Eigen's solvers, on the CPU. `problem` must outlive the result.
std::unique_ptr<Baseline> make_eigen_baseline(const Problem& problem);

}  // namespace krylite::bench
