#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "bench/problems/problem.hpp"
#include "krylite/options.hpp"

namespace krylite::bench {

/// A solve that the vendor baseline can run.
struct VendorSolve {
    std::string method;          ///< cg, bicgstab or gmres
    std::string preconditioner;  ///< none, jacobi or ilu0
    int max_iterations = 0;
    int restart = 0;
    double rtol = 0;

    /// Enough iterations to have run each kernel of the method.
    [[nodiscard]] int warm_up_iterations() const { return std::min(max_iterations, method == "gmres" ? restart : 4); }
    bool operator==(const VendorSolve&) const = default;
};

/// One thing to time on one problem.
struct Task {
    Options options;
    std::optional<VendorSolve> solve;  ///< the baseline's nearest match; nothing for a product
    int columns = 1;                   ///< if more than one, also solve for that many right-hand sides in one call
    bool coordinates = false;
    bool update = false;  ///< also time `update_values`
    bool sweep = false;   ///< also time the named layouts
};

/// `text` is spmv, krylov or a method, then any options and task words, as in "cg,preconditioner.type=ilu0,update".
/// `krylov` is CG for a symmetric problem and BiCGSTAB for the others.
Task parse_task(const std::string& text, const Problem& problem, std::optional<int> iteration_cap);

}  // namespace krylite::bench
