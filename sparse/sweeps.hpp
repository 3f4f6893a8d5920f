// Triangular solves.
#pragma once

#include "sparse/schedule.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Where one sweep reads and writes. Slots are those of its schedule.
template <class T>
struct SweepVectors {
    const T* in;
    const Index* in_place;  ///< where in `in` each slot finds its number; null for the slot itself
    T* by_slot;             ///< the result. On a GPU it must be all `unsolved_byte` beforehand
    T* to_clear = nullptr;  ///< if given, this is made all `unsolved_byte` on a GPU. It may be `in`
};

/// A result is its own ready flag: a NaN with every bit set stands for "not yet".
constexpr int unsolved_byte = 0xff;

/// On the CPU: x[row] starts from `share` times b[given]. Both count from the lowest row of the stretch.
struct PieceHead {
    std::uint8_t row, given, share;
};

/// Solves (D + N) x = b, where N is a strict triangle of a matrix. It keeps D^-1 and D^-1 N, in the schedule's order.
template <class T>
class Sweep {
public:
    Sweep(Device& owner, const Pattern& source, Triangle part, Schedule order);

    /// `values` go with the whole pattern. With no `inverse_diagonal`, D is the identity. Only the CPU can keep
    /// D^-1 N `in_single` precision.
    void set_values(const Pattern& source, const T* values, const T* inverse_diagonal, bool in_single = false);
    void solve(const SweepVectors<T>& vectors) const;

    Device& device;

    Triangle triangle;
    Schedule schedule;
    Array<T> scale;

#ifdef __CUDACC__
    DeviceCsr<T> strict;  ///< rows and columns are slots; a row's entries come furthest first
    int lanes = 1;
    static constexpr int threads = 128;
    Array<Index> heralds;  ///< for each block, a slot that is solved a little before the block's turn comes
#else
    Index rows;
    int width = 0;              ///< of each piece of a row
    Array<Offset> piece_start;  ///< of each stretch
    Array<PieceHead> head;
    Array<std::uint16_t> near_code;  ///< columns, if the band is narrow enough
    Array<Index> far_code;           ///< otherwise
    Array<T> value;
    Array<Narrow<T> > rounded;  ///< in its place

#endif
};

}  // namespace krylite::KRYLITE_DEVICE
