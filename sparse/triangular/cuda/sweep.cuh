// One triangular solve on a GPU.
#pragma once

#include "sparse/triangular/cuda/schedule.cuh"

namespace krylite::on_gpu {

/// A result is its own ready flag: a NaN with every bit set stands for "not yet".
constexpr int unsolved_byte = 0xff;

/// Where one sweep reads and writes. Slots are those of its schedule.
template <class T>
struct SweepVectors {
    const T* in;
    const Index* in_place;  ///< where in `in` each slot finds its number; null for the slot itself
    T* by_slot;             ///< the result. It must be all `unsolved_byte` beforehand
    T* to_clear = nullptr;  ///< if given, this is made all `unsolved_byte`. It may be `in`
};

/// Solves (D + N) x = b, where N is a strict triangle of a matrix. It keeps D^-1 and D^-1 N, in the schedule's order.
template <class T>
struct Sweep {
    static constexpr int threads = 128;

    Sweep(const Device& device, const Pattern& source, Triangle part, Schedule order);

    void set_values(const Device& device, const Pattern& source, const T* values, const T* inverse_diagonal);
    void solve(const Device& device, const SweepVectors<T>& vectors) const;

    Triangle triangle;
    Schedule schedule;
    Array<T> scale;
    DeviceCsr<T> strict;  ///< rows and columns are slots; a row's entries come furthest first
    int lanes = 1;
    Array<Index> heralds;  ///< for each block, a slot that is solved a little before the block's turn comes
};

}  // namespace krylite::on_gpu
