// Any preconditioner M as a smoother: sweeps of x += w M (b - A x), with weights w that suit the spectrum of M A.
#pragma once

#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

struct SmootherSettings {
    PreconditionerType type;
    int sweeps;
    /// The coarse level takes care of the eigenvalues below this share of the largest.
    double lowest_share;
    double l1_radius;  ///< the spectral radius under l1-Jacobi, which the level knows already
};

template <class T>
struct Smoother {
    std::unique_ptr<Preconditioner<T>> m;
    std::vector<double> weights;  ///< of the sweeps before the coarse correction; those after it take them in reverse
    const T* diagonal = nullptr;  ///< of an M that has no more, and that the product with A can then take in
    Block<T> residual;            ///< for any other M

    void take_values(const SetupContext<T>& given, const SmootherSettings& settings);
    void reserve(const Device& device, Shape shape);

    /// x = weight M b: the first sweep, from zero.
    void sweep_from_zero(const Device& device, double weight, Input<T> b, Vectors<T> x);
    /// y = x + weight M (b - A x).
    void sweep(const Device& device, Operator<T>& a, double weight, Input<T> x, Input<T> b, Vectors<T> y);
};

}  // namespace krylite::KRYLITE_DEVICE
