// The four scalar types. Complex is our own because nvcc silently drops std::complex arithmetic from kernels.
#pragma once

#include <cfloat>
#include <cmath>
#include <type_traits>

#include "core/portable.hpp"

#define KRYLITE_FOR_DOUBLE_SCALARS(X) X(double) X(Complex<double>)
#define KRYLITE_FOR_SCALARS(X) KRYLITE_FOR_DOUBLE_SCALARS(X) X(float) X(Complex<float>)

// Explicit instantiations of a function template or a class template: for the scalars in double precision, or for all.
#define KRYLITE_INSTANTIATE_FOR(function, T) template decltype(function<T>) function<T>;
#define KRYLITE_INSTANTIATE_DOUBLE(function) \
    KRYLITE_INSTANTIATE_FOR(function, double) KRYLITE_INSTANTIATE_FOR(function, Complex<double>)
#define KRYLITE_INSTANTIATE(function)    \
    KRYLITE_INSTANTIATE_DOUBLE(function) \
    KRYLITE_INSTANTIATE_FOR(function, float) KRYLITE_INSTANTIATE_FOR(function, Complex<float>)
#define KRYLITE_INSTANTIATE_DOUBLE_CLASS(Class) \
    template class Class<double>;               \
    template class Class<Complex<double>>;
#define KRYLITE_INSTANTIATE_CLASS(Class)                                 \
    KRYLITE_INSTANTIATE_DOUBLE_CLASS(Class) template class Class<float>; \
    template class Class<Complex<float>>;

namespace krylite {

template <class R>
struct Complex {
    mutable R re, im;  // GCC never splits a wholly const struct, and then cannot vectorise the loop that holds it

    Complex() = default;
    KRYLITE_INLINE constexpr Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}
    template <class Other>
    KRYLITE_INLINE constexpr explicit Complex(Complex<Other> z) : re(R(z.re)), im(R(z.im)) {}

    KRYLITE_INLINE friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
    KRYLITE_INLINE friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
    KRYLITE_INLINE friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
    KRYLITE_INLINE friend Complex operator*(Complex a, Complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    KRYLITE_INLINE friend Complex operator*(R a, Complex b) { return {a * b.re, a * b.im}; }
    KRYLITE_INLINE friend Complex operator*(Complex a, R b) { return b * a; }
    KRYLITE_INLINE friend Complex operator/(Complex a, R b) { return {a.re / b, a.im / b}; }
    KRYLITE_INLINE friend Complex operator/(Complex a, Complex b) {
        const R shrink = 1 / (std::fabs(b.re) + std::fabs(b.im));  // so that |b|^2 cannot overflow
        const Complex unit = shrink * Complex{b.re, -b.im};
        return (shrink / (unit.re * unit.re + unit.im * unit.im)) * (a * unit);
    }
    KRYLITE_INLINE friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
    KRYLITE_INLINE Complex& operator+=(Complex b) {
        *this = *this + b;
        return *this;
    }
    KRYLITE_INLINE Complex& operator-=(Complex b) {
        *this = *this - b;
        return *this;
    }
    KRYLITE_INLINE Complex& operator*=(Complex b) {
        *this = *this * b;
        return *this;
    }
};

template <class T>
struct ScalarTraits {
    using Real = T;
    using Wide = double;
    using Narrow = float;
};
template <class R>
struct ScalarTraits<Complex<R>> {
    using Real = R;
    using Wide = Complex<double>;
    using Narrow = Complex<float>;
};

template <class T>
using Real = typename ScalarTraits<T>::Real;
/// T in double precision, in which all sums and recurrence scalars are kept.
template <class T>
using Wide = typename ScalarTraits<T>::Wide;
template <class T>
using Narrow = typename ScalarTraits<T>::Narrow;
template <class T>
constexpr bool is_complex = !std::is_same_v<T, Real<T>>;
template <class T>
constexpr bool is_single = std::is_same_v<Real<T>, float>;
template <class T>
constexpr double epsilon = is_single<T> ? FLT_EPSILON : DBL_EPSILON;

template <class T>
KRYLITE_INLINE Real<T> real_part(T a) {
    if constexpr (is_complex<T>) {
        return a.re;
    } else {
        return a;
    }
}
template <class T>
KRYLITE_INLINE Real<T> imaginary_part([[maybe_unused]] T a) {
    if constexpr (is_complex<T>) {
        return a.im;
    } else {
        return 0;
    }
}
template <class T>
KRYLITE_INLINE T conjugate(T a) {
    if constexpr (is_complex<T>) a.im = -a.im;
    return a;
}
/// conj(a) b: one term of an inner product.
template <class T>
KRYLITE_INLINE Wide<T> inner(T a, T b) {
    return conjugate(Wide<T>(a)) * Wide<T>(b);
}
template <class T>
KRYLITE_INLINE double squared(T a) {
    return real_part(inner(a, a));
}
template <class T>
KRYLITE_INLINE double magnitude(T a) {
    if constexpr (is_complex<T>) {
        const double square = squared(a);
        return (square > 1e-290 && square < 1e290) || a == T(0) ? std::sqrt(square)
                                                                : std::hypot(double(a.re), double(a.im));
    } else {
        return std::fabs(double(a));
    }
}
template <class T>
KRYLITE_INLINE bool is_finite(T a) {
    return std::fabs(double(real_part(a))) <= DBL_MAX && std::fabs(double(imaginary_part(a))) <= DBL_MAX;
}

/// For a quotient whose divisor may have been zero.
template <class T>
KRYLITE_INLINE T finite_or_zero(T a) {
    return is_finite(a) ? a : T(0);
}

/// The power of two that brings `size` near 1. Scaling by it changes no digit.
inline double normalizer(double size) {
    return size > 0 ? std::ldexp(1.0, -lesser(greater(std::ilogb(size), -1000), 1000)) : 1.0;
}

}  // namespace krylite
