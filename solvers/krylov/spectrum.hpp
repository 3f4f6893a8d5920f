// Eigenvalue estimates from the coefficients that a Krylov method finds on its way.
#pragma once

#include <optional>
#include <span>

#include "core/scalar.hpp"
#include "krylite/result.hpp"

namespace krylite {

/// Step k of CG moves `alpha` along p, which was made from the p before with `beta` (0 for the first).
struct CgCoefficients {
    double alpha, beta;
};

/// The extreme eigenvalues of the Lanczos matrix. Nothing if there are no usable steps.
std::optional<Spectrum> spectrum_of_cg(std::span<const CgCoefficients> steps);

/// The extreme Ritz values by magnitude, and the ratio of the extreme singular values, of the first `size` columns of
/// a Hessenberg matrix that is packed as in solvers/krylov/hessenberg.hpp.
std::optional<Spectrum> spectrum_of_arnoldi(std::span<const Complex<double>> packed, int size);

}  // namespace krylite
