// Small non-owning types that loops take by value.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "core/scalar.hpp"

namespace krylite {

/// The most vectors that go through a loop together.
constexpr int max_columns = 8;

struct Shape {
    Index rows = 0;
    int columns = 1;
};

struct Entry {
    Index row;
    int column;
};

/// One or more vectors, `stride` apart.
template <class T>
struct Vectors {
    T* data = nullptr;
    Shape shape{};
    Offset stride = 0;

    KRYLITE_INLINE T* column(int c) const { return data + c * stride; }
    KRYLITE_INLINE T& operator[](Entry i) const { return column(i.column)[i.row]; }
    KRYLITE_INLINE explicit operator bool() const { return data != nullptr; }
    template <class ConstT, class = std::enable_if_t<std::is_same_v<ConstT, const T>>>
    KRYLITE_INLINE operator Vectors<ConstT>() const {
        return {data, shape, stride};
    }

    [[nodiscard]] Vectors slice(int first, int count) const { return {column(first), {shape.rows, count}, stride}; }
};

template <class T>
using Input = Vectors<const T>;

template <class T>
Vectors<T> as_vectors(T* data, Index rows, int columns = 1) {
    return {data, {rows, columns}, rows};
}

/// One member of each struct in an array.
template <class T>
struct Members {
    T* first = nullptr;
    std::size_t bytes_apart = 0;

    KRYLITE_INLINE T& operator[](int k) const {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first) + k * bytes_apart);
    }
};

template <class T>
struct PerColumn {
    T value[max_columns];
    KRYLITE_INLINE const T& operator[](int column) const { return value[column]; }
};

/// Stop flags in device memory, one for each column. Loops that are queued behind a closed stop mask do nothing.
struct StopMask {
    Members<const int> stopped;
    int columns = 0;

    /// For loops that take this column alone.
    [[nodiscard]] StopMask of(int column) const {
        return columns > 0 ? StopMask{{&stopped[column], stopped.bytes_apart}, 1} : StopMask{};
    }
    [[nodiscard]] KRYLITE_INLINE bool closed(int column) const { return columns > 0 && stopped[column] != 0; }
    [[nodiscard]] KRYLITE_INLINE bool closed() const {
        for (int c = 0; c < columns; ++c) {
            if (stopped[c] == 0) return false;
        }
        return columns > 0;
    }
};

/// What the body of a loop over vectors sees of its state: `factors()` if it has that, worked out before the loop.
template <class State>
KRYLITE_INLINE auto seen_in_loop(const State& state) {
    if constexpr (requires { state.factors(); }) {
        return state.factors();
    } else {
        return state;
    }
}

/// Loops can sum any struct that is made of doubles alone. This is its flat form.
template <class Sums>
struct Terms {
    static constexpr int count = sizeof(Sums) / 8;
    double term[count];

    KRYLITE_INLINE static Terms of(const Sums& sums) {
        Terms terms;
        // One at a time: GCC copies two at once as an integer, and then cannot vectorise the loop around this.
        for (int k = 0; k < count; ++k)
            memcpy(terms.term + k, reinterpret_cast<const char*>(&sums) + k * sizeof(double), sizeof(double));
        return terms;
    }
    [[nodiscard]] KRYLITE_INLINE Sums sums() const {
        Sums sums;
        memcpy(static_cast<void*>(&sums), term, sizeof sums);
        return sums;
    }
    template <class Merge>
    KRYLITE_INLINE void merge(const Terms& other, Merge how) {
        for (int k = 0; k < count; ++k) term[k] = how(term[k], other.term[k]);
    }
};

struct Add {
    KRYLITE_INLINE double operator()(double a, double b) const { return a + b; }
};
struct KeepLarger {
    KRYLITE_INLINE double operator()(double a, double b) const { return greater(a, b); }
};

}  // namespace krylite
