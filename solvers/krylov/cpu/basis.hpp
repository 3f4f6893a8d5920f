// Included by solvers/krylov/basis.hpp.
#pragma once

namespace krylite::on_cpu {

static_assert(basis_scratch >= Chunks::most);

template <class T>
KRYLITE_HOT void project_rows(Index first, Index last, const Basis<T> basis, const T* u, const T* w,
                              Pair<Wide<T>>* out) {
    constexpr int lanes = 16;
    for (int k = 0; k <= basis.size; ++k) {
        const T* q = k < basis.size ? basis[k] : u;
        Wide<T> qu[lanes] = {};
        Wide<T> qw[lanes] = {};
        Index i = first;
        for (; last - i >= lanes; i += lanes) {
            KRYLITE_PRAGMA(omp simd)
            for (int l = 0; l < lanes; ++l) {
                qu[l] += inner(q[i + l], u[i + l]);
                qw[l] += inner(q[i + l], w[i + l]);
            }
        }
        out[k] = {};
        for (; i < last; ++i) out[k].u += inner(q[i], u[i]), out[k].w += inner(q[i], w[i]);
        for (int l = 0; l < lanes; ++l) out[k].u += qu[l], out[k].w += qw[l];
    }
}

template <class State, class T, class Finish>
void project(const Device& device, const State* state, Vectors<T> u, Vectors<T> w, Finish finish) {
    const Chunks chunks{u.shape.rows};
    for (int c = 0; c < u.shape.columns; ++c) {
        if (device.stop_mask.closed(c)) continue;
        const Basis<T> basis = state[c].basis;
        const int count = basis.size + 1;
        chunks.run(chunks.total * count / 4, [&](int chunk) {
            project_rows(Index(chunks.begin(chunk)), Index(chunks.end(chunk)), basis, u.column(c), w.column(c),
                         basis.scratch + chunk * count);
        });
        for (int k = 0; k < count; ++k) {
            Pair<Wide<T>> sum{};
            for (int chunk = 0; chunk < chunks.count; ++chunk) {
                sum.u += basis.scratch[chunk * count + k].u;
                sum.w += basis.scratch[chunk * count + k].w;
            }
            basis.weights[k] = sum;
        }
        finish(c);
    }
}

template <class Sums, class T, class State, class Body>
KRYLITE_HOT Terms<Sums> combine_rows(Index begin, Index end, int column, const State state, const Body body) {
    constexpr Index tile = 256;
    LaneSums<Sums> sums;
    for (Index first = begin; first < end; first += lesser(tile, end - first)) {
        const Index count = lesser(tile, end - first);
        T u[tile] = {};
        T w[tile] = {};
        for (int k = 0; k < state.basis.size; ++k) {
            const T* q = state.basis[k] + first;
            const Pair<T> weight{T(state.basis.weights[k].u), T(state.basis.weights[k].w)};
            for (Index i = 0; i < count; ++i) {
                u[i] += q[i] * weight.u;
                w[i] += q[i] * weight.w;
            }
        }
        sums.add(0, count, [&](Index i) { return body(state, Entry{first + i, column}, Pair<T>{u[i], w[i]}); });
    }
    return sums.total();
}

template <class T, class State, class Body, class Finish>
void combine(const Device& device, Shape shape, const State* state, Body body, Finish finish) {
    using Sums = decltype(body(*state, Entry{}, Pair<T>{}));
    const Chunks chunks{shape.rows};
    for (int c = 0; c < shape.columns; ++c) {
        if (device.stop_mask.closed(c)) continue;
        finish(c, over_ranks(device, chunks.merge<Sums>(chunks.total * (state[c].basis.size + 4) / 4, [&](int chunk) {
                   return combine_rows<Sums, T>(Index(chunks.begin(chunk)), Index(chunks.end(chunk)), c, state[c],
                                                body);
               })));
    }
}

}  // namespace krylite::on_cpu
