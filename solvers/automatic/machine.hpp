// The sizes, in non-zeros, at which one choice overtakes another on each device. They were measured on an H100 and on
// an AMD EPYC, by timing the choices side by side over a range of N:
//
//     krylite_compare diffusion7:N tets:N --no-vendor --task cg --task cg,preconditioner.type=chebyshev
//         --task cg,preconditioner.type=ic0 --task fcg,preconditioner.type=amg --task fgmres,preconditioner.type=lu
#pragma once

namespace krylite {

struct Machine {
    double multigrid_from;  ///< below it, Jacobi's cheap steps beat multigrid's set-up
    double chebyshev_from;  ///< a GPU's short steps wait for their sums, and a polynomial needs fewer of those
    double ilu0_below;      ///< while the CPU works from its caches, an incomplete factor costs next to nothing
    double minres_from;     ///< for an indefinite matrix, before factors are made on the host
    int long_patience;      ///< the steps that it makes in less time than the host takes to factor
};

constexpr Machine cpu_machine{
    .multigrid_from = 5e4, .chebyshev_from = 1e300, .ilu0_below = 3e5, .minres_from = 1e6, .long_patience = 300};
constexpr Machine gpu_machine{
    .multigrid_from = 3e6, .chebyshev_from = 3e5, .ilu0_below = 0, .minres_from = 5e4, .long_patience = 1000};

/// The factorisations that run on the host, whatever the device.
namespace host_factors {

/// From here on, they cost more than multigrid's set-up.
constexpr double costly_from = 5e4;
/// From here on, they take seconds, so all that runs on the device comes first.
constexpr double slow_from = 1e6;
constexpr double lu_flops_per_second = 2e9;

}  // namespace host_factors

}  // namespace krylite
