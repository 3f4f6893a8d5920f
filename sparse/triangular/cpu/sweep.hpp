// The two ways in which the CPU solves with one triangle.
#pragma once

#include "sparse/triangular/cpu/schedule.hpp"

namespace krylite::on_cpu {

/// Solves (D + N) x = b, where N is a strict triangle of a matrix. It keeps D^-1 N.
template <class T>
class Sweep {
public:
    Sweep() = default;
    Sweep(const Sweep&) = delete;
    Sweep& operator=(const Sweep&) = delete;
    virtual ~Sweep() = default;

    /// `scale` is D^-1, or null for the identity.
    virtual void set_values(const Device& device, const Turns& turns, const T* values, const T* scale,
                            bool in_single) = 0;
    /// x may be b.
    virtual void solve(const T* scale, const T* b, T* x) const = 0;
};

/// The schedule must outlive the result.
template <class T>
std::unique_ptr<Sweep<T>> sweep_by_pieces(const Device& device, const Turns& turns, const Schedule& schedule);

/// For a small triangle with short rows. Null if it would be the slower.
template <class T>
std::unique_ptr<Sweep<T>> sweep_by_entries(const Device& device, const Turns& turns);

}  // namespace krylite::on_cpu
