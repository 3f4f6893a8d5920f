// The two passes over a Krylov basis that Gram-Schmidt needs. Each reads it once and serves two vectors.
#pragma once

#include "core/device.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct Pair {
    T u, w;
};

/// One column's basis Q. The state of a loop over it has one as its member `basis`.
template <class T>
struct Basis {
    T* data;
    Offset stride;
    int size;
    Pair<Wide<T>>* weights;  ///< size + 1 of them
    Pair<Wide<T>>* scratch;  ///< `basis_scratch` for each weight

    KRYLITE_INLINE T* operator[](int k) const { return data + k * stride; }
};

constexpr int basis_scratch = 512;

/// weights = [Q u]^H [u w], and then finish(column) on the device.
template <class State, class T, class Finish>
void project(const Device& device, const State* state, Vectors<T> u, Vectors<T> w, Finish finish);

/// As `Device::sum_entries`, but for body(state, entry, Q * weights).
template <class T, class State, class Body, class Finish>
void combine(const Device& device, Shape shape, const State* state, Body body, Finish finish);

}  // namespace krylite::KRYLITE_DEVICE

#ifdef __CUDACC__
#include "solvers/krylov/cuda/basis.cuh"
#else
#include "solvers/krylov/cpu/basis.hpp"
#endif
