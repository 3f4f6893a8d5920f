// A portable file is built twice: by the host compiler into namespace on_cpu, and by nvcc into on_gpu.
#pragma once

#ifdef __CUDACC__
#define KRYLITE_DEVICE on_gpu
#define KRYLITE_FN __device__  // marks a lambda that runs on the device
#define KRYLITE_INLINE __host__ __device__ __forceinline__
#define KRYLITE_ON_DEVICE __device__ __forceinline__
#else
#define KRYLITE_DEVICE on_cpu
#define KRYLITE_FN
#define KRYLITE_INLINE [[gnu::always_inline]] inline
#define KRYLITE_ON_DEVICE [[gnu::always_inline]] inline
#endif

#define KRYLITE_PRAGMA(text) _Pragma(#text)
#ifdef __CUDA_ARCH__
#define KRYLITE_UNROLL(count) KRYLITE_PRAGMA(unroll count)
#else
#define KRYLITE_UNROLL(count)
#endif

#include "krylite/csr.hpp"

namespace krylite {

// std::min and its kin are not device functions.
template <class T>
KRYLITE_INLINE constexpr T lesser(T a, T b) {
    return b < a ? b : a;
}
template <class T>
KRYLITE_INLINE constexpr T greater(T a, T b) {
    return a < b ? b : a;
}
template <class I>
KRYLITE_INLINE constexpr I divide_up(I count, Offset size) {
    return static_cast<I>((static_cast<Offset>(count) + size - 1) / size);
}
KRYLITE_INLINE constexpr Offset round_up(Offset count, Offset size) { return divide_up(count, size) * size; }

/// The first position in [first, last) for which `reached` holds, given that it then holds to the end.
template <class I, class Reached>
KRYLITE_ON_DEVICE I first_where(I first, I last, Reached reached) {
    while (first < last) {
        const I middle = first + (last - first) / 2;
        if (reached(middle)) {
            last = middle;
        } else {
            first = middle + 1;
        }
    }
    return first;
}

template <class I, class T>
KRYLITE_ON_DEVICE I first_not_below(const T* sorted, I first, I last, T value) {
    return first_where(first, last, [=](I k) { return sorted[k] >= value; });
}

}  // namespace krylite
