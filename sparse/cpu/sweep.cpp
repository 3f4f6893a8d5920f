#include "sparse/sweep.hpp"

namespace krylite::on_cpu {

namespace {

template <class T>
KRYLITE_HOT void substitute(const MatrixView<T> n, const T* scale, const T* b, T* x, Index first, Index step) {
    T latest = 0;
    for (Index i = first; i >= 0 && i < n.rows; i += step) {
        T sum = scale != nullptr ? scale[i] * b[i] : b[i];
        const Offset last = n.end(i) - 1;
        // Two sums, since each addition waits for the one before it.
        T other = 0;
        Offset k = n.begin(i);
        for (; k + 1 < last; k += 2) sum -= n.value[k] * x[n.column[k]], other += n.value[k + 1] * x[n.column[k + 1]];
        if (k < last) other += n.value[k] * x[n.column[k]];
        sum -= other;
        // The row just solved sets the pace, so it comes from a register and not through memory.
        if (last >= n.begin(i)) sum -= n.value[last] * (n.column[last] == i - step ? latest : x[n.column[last]]);
        x[i] = latest = sum;
    }
}

}  // namespace

template <class T>
void Sweep<T>::solve(const SweepVectors<T>& vectors) const {
    if (device.gate.closed()) return;
    const bool forward = triangle == Triangle::lower;
    substitute(strict.view(), scale.data(), vectors.in, vectors.by_slot, forward ? 0 : strict.rows - 1,
               forward ? 1 : -1);
}

#define INSTANTIATE(T) template void Sweep<T>::solve(const SweepVectors<T>&) const;
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_cpu
