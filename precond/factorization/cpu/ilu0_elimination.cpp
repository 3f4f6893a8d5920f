// Each thread spreads its row out by column, so that an update needs no search. Those that fall outside the pattern
// land in places that nothing reads.
#include "precond/factorization/ilu0_elimination.hpp"

#include <bit>

#include "sparse/triangular/cpu/schedule.hpp"

namespace krylite::on_cpu {

namespace {

template <class T>
struct Elimination {
    MatrixView<T> a;
    T* lu;
    T* inverse_pivot;
    Index* upper_length;
    Real<T> over_correction;
    unsigned mask;  ///< columns share a place only if they are further apart than the band is wide
};

template <class T>
KRYLITE_HOT void eliminate_rows(const Elimination<T> job, const Stretch rows, T* __restrict spread) {
    const MatrixView<T> a = job.a;
    for (Index i = rows.first; i < rows.last; ++i) {
        const Offset end = a.end(i);
        spread[i & job.mask] = 0;
        for (Offset k = a.begin(i); k < end; ++k) spread[a.column[k] & job.mask] = a.value[k];
        spread[i & job.mask] = job.over_correction * spread[i & job.mask];
        Offset ik = a.begin(i);
        for (; ik < end && a.column[ik] < i; ++ik) {
            const Index k = a.column[ik];
            const T l = spread[k & job.mask] * job.inverse_pivot[k];
            job.lu[ik] = l;
            if (is_far_longer(job.upper_length[k], end - ik)) {
                const MatrixView<T> done{a, job.lu};
                spread[i & job.mask] -= l * done.at(k, i);
                for (Offset ij = ik + 1; ij < end; ++ij) {
                    if (a.column[ij] != i) spread[a.column[ij] & job.mask] -= l * done.at(k, a.column[ij]);
                }
                continue;
            }
            KRYLITE_PRAGMA(GCC unroll 2)
            for (Offset last = a.end(k), kj = last - job.upper_length[k]; kj < last; ++kj)
                spread[a.column[kj] & job.mask] -= l * job.lu[kj];
        }
        job.upper_length[i] = Index(end - ik) - (ik < end && a.column[ik] == i ? 1 : 0);
        job.inverse_pivot[i] = T(1) / spread[i & job.mask];
        for (; ik < end; ++ik) job.lu[ik] = spread[a.column[ik] & job.mask];
    }
}

}  // namespace

template <class T>
Factors<T> eliminate(const Device& device, const DeviceCsr<T>& matrix, const Schedule& schedule, double shift) {
    const MatrixView<T> a = matrix.view();
    const double reach = device.largest(a.rows, [=](Index i) {
        return a.length(i) > 0 ? double(greater(i - a.column[a.begin(i)], a.column[a.end(i) - 1] - i)) : 0.0;
    });
    const unsigned places = std::bit_ceil(unsigned(lesser<double>(2 * reach + 1, a.rows)));
    // Their spreads must not outweigh the matrix.
    const auto workers = int(lesser<Offset>(workers_for(schedule), 1 + matrix.nonzeros() / places));
    const Array<T> spreads = device.zeros<T>(workers * stride_for(places));
    const Array<Index> upper_lengths = device.array<Index>(a.rows);
    const Factors<T> factors{device.array<T>(matrix.nonzeros()), device.array<T>(a.rows)};
    const Elimination<T> job{
        a,         factors.off_diagonal.data(), factors.inverse_pivot.data(), upper_lengths.data(), Real<T>(1 + shift),
        places - 1};
    run_stretches(schedule, workers, [&](int worker, Index s, bool /*begins_stripe*/) {
        eliminate_rows(job, schedule.stretches[s], spreads.data() + worker * stride_for(places));
    });
    return factors;
}

KRYLITE_INSTANTIATE(eliminate)

}  // namespace krylite::on_cpu
