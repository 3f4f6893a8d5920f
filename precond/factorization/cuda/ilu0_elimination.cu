// A team of threads eliminates each row as soon as the rows that it needs are done.
#include "precond/factorization/ilu0_elimination.hpp"

#include "sparse/analysis.hpp"
#include "sparse/triangular/cuda/schedule.cuh"

namespace krylite::on_gpu {

template <class T>
Factors<T> eliminate(const Device& device, const DeviceCsr<T>& matrix, const Schedule& schedule, double shift) {
    const PatternView a = matrix.pattern();
    const Factors<T> factors{device.copy_of(matrix.value.data(), matrix.nonzeros()), diagonal_of(device, matrix)};
    const Array<Index> flags = device.zeros<Index>(a.rows);
    T* lu = factors.off_diagonal.data();
    T* pivot = factors.inverse_pivot.data();
    Index* done = flags.data();  // once a row is done, one more than the length of its part of U
    const Index* order = schedule.order.data();

    if (shift > 0) device.for_each(a.rows, [=] KRYLITE_FN(Index i) { pivot[i] *= T(Real<T>(1 + shift)); });
    device.in_order(a.rows, lanes_for(matrix.mean_length(), 1), [=] KRYLITE_FN(Index slot, Team team, Bookmark & mark) {
        const Index i = order[slot];
        const Offset end = a.end(i);
        Offset ik = a.begin(i) + mark.position;
        for (; ik < end && a.column[ik] < i; ++ik, ++mark.position) {
            const Index k = a.column[ik];
            const Offset k_end = a.end(k);
            const Index upper_length = peek(done + k) - 1;
            if (!team.all(upper_length >= 0)) return false;
            const T l = lu[ik] * peek(pivot + k);
            const bool searches = is_far_longer(upper_length, end - ik);
            // The pivot stands in for the entry that is being eliminated.
            for (Offset ij = ik + team.lane; searches && ij < end; ij += team.size) {
                const Offset kj = ij == ik ? a.find(k, i) : a.column[ij] != i ? a.find(k, a.column[ij]) : -1;
                if (kj >= 0) (ij == ik ? pivot[i] : lu[ij]) -= l * peek(lu + kj);
            }
            for (Offset kj = k_end - upper_length + team.lane; !searches && kj < k_end; kj += team.size) {
                const Index j = a.column[kj];
                const T change = l * peek(lu + kj);
                const Offset ij = first_not_below(a.column, ik + 1, end, j);
                if (j == i) {
                    pivot[i] -= change;
                } else if (ij < end && a.column[ij] == j) {
                    lu[ij] -= change;
                }
            }
            team.sync();
            if (team.lane == 0) lu[ik] = l;
        }
        if (team.lane == 0) {
            pivot[i] = T(1) / pivot[i];
            post_after_writes(done + i, Index(end - ik) + (ik < end && a.column[ik] == i ? 0 : 1));
        }
        return true;
    });
    return factors;
}

KRYLITE_INSTANTIATE(eliminate)

}  // namespace krylite::on_gpu
