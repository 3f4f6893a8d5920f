// The one interface of matrices and preconditioners. Methods see nothing else.
#pragma once

#include <optional>

#include "core/device.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Inner products of a result y with itself and with two other vectors.
template <class T>
struct Dots {
    Wide<T> uy, vy = 0, vu = 0;
    double yy = 0;

    KRYLITE_INLINE static Dots of(T y, T u, T v) { return {inner(u, y), inner(v, y), inner(v, u), squared(y)}; }
};

template <class T>
struct DotRequest {
    Input<T> u;
    Input<T> v;               ///< if left out, only `uy` is formed
    Members<Dots<T>> result;  ///< in device memory, one for each column

    [[nodiscard]] Members<Wide<T>> only_uy() const { return {&result.first->uy, result.bytes_apart}; }
};

template <class T>
struct Diagonal {
    const T* values;  ///< null if all entries are `uniform`
    T uniform;
    T uniform_inverse;

    KRYLITE_INLINE T operator[](Entry i) const { return values != nullptr ? values[i.row] : uniform; }
    /// value / entry, where `entry` came from this diagonal.
    [[nodiscard]] KRYLITE_INLINE T undo(T value, T entry) const {
        return values != nullptr ? value / entry : value * uniform_inverse;
    }
};

/// A linear map. Only `apply` must be written: the rest have correct defaults, and are there to be fused.
/// It holds no device: the stop mask and the ranks come with each call.
template <class T>
class Operator {
public:
    Operator() = default;
    Operator(const Operator&) = delete;
    Operator& operator=(const Operator&) = delete;
    virtual ~Operator() = default;

    /// y = A x. It only queues work, and allocates nothing. x and y do not overlap.
    virtual void apply(const Device& device, Input<T> x, Vectors<T> y) = 0;
    /// y = A x, and the inner products of y.
    virtual void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots);
    /// y = alpha A x + beta w. w is not read if beta is zero, and may be y itself (the default then allocates).
    virtual void apply_and_add(const Device& device, T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y);

    /// y = x + weight D (b - A x): one step of relaxation with the diagonal d. y overlaps neither x nor b.
    virtual void relax(const Device& device, Input<T> x, Input<T> b, const T* d, Real<T> weight, Vectors<T> y);

    /// Makes room to work on this many vectors at a time, in place of one.
    virtual void reserve(const Device& /*device*/, int /*columns*/) {}
    [[nodiscard]] virtual std::optional<Diagonal<T>> as_diagonal() const { return std::nullopt; }
    /// Becomes A D, if that makes its products no slower.
    virtual bool absorb(const Device& /*device*/, const Diagonal<T>& /*d*/) { return false; }
};

}  // namespace krylite::KRYLITE_DEVICE
