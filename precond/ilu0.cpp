// ILU(0): Gaussian elimination that drops whatever falls outside the pattern of A and its diagonal.
#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/failure.hpp"
#include "precond/preconditioner.hpp"
#include "precond/two_sweeps.hpp"
#include "sparse/analysis.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A team of threads eliminates each row as soon as the rows that it needs are done. Pivots are kept apart from the
/// other entries, so a diagonal entry that the pattern lacks starts as zero.
template <class T>
Factors<T> eliminate(Device& device, const DeviceCsr<T>& matrix, const Schedule& schedule) {
    const PatternView a = matrix.pattern();
    const Factors<T> factors{device.copy_of(matrix.value.data(), matrix.nonzeros()), diagonal_of(device, matrix)};
    const Array<Index> flags = device.zeros<Index>(a.rows);
    T* lu = factors.off_diagonal.data();
    T* pivot = factors.inverse_pivot.data();
    Index* done = flags.data();  // once a row is done, one more than the length of its part of U
    const Index* order = schedule.order.data();

    device.in_order(a.rows, lanes_for(matrix.mean_length(), 2), [=] KRYLITE_FN(Index slot, Team team, Bookmark & mark) {
        const Index i = order != nullptr ? order[slot] : slot;
        const Offset end = a.end(i);
        Offset ik = a.begin(i) + mark.position;
        for (; ik < end && a.column[ik] < i; ++ik, ++mark.position) {
            const Index k = a.column[ik];
            const Offset k_end = a.end(k);
            const Index upper_length = peek(done + k) - 1;
            if (!team.all(upper_length >= 0)) return false;
            fence();
            const T l = lu[ik] * pivot[k];
            for (Offset kj = k_end - upper_length + team.lane; kj < k_end; kj += team.size) {
                const Index j = a.column[kj];
                const T change = l * lu[kj];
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
            fence();
            post(done + i, Index(end - ik) + (ik < end && a.column[ik] == i ? 0 : 1));
        }
        return true;
    });
    return factors;
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_ilu0(const Ingredients<T>& given) {
    Device& device = given.device;
    auto sweeps = std::make_unique<TwoSweeps<T>>(device, given.a);
    const Factors<T> factors = eliminate(device, given.a, sweeps->schedule());
    const T* inverse = factors.inverse_pivot.data();
    const auto row = find_first(device, given.a.rows,
                                [=] KRYLITE_FN(Index i) { return !is_finite(inverse[i]) || inverse[i] == T(0); });
    if (row) {
        throw Failure{Status::zero_pivot,
                      fmt::format("ILU(0) met a zero pivot in row {}. Try preconditioner.type=jacobi.", *row + 1)};
    }
    sweeps->set_factors(factors);
    return sweeps;
}

}  // namespace

PreconditionerKind ilu0_preconditioner() {
    return {"ilu0", {}, [](const auto& given) { return make_ilu0(given); }};
}

}  // namespace krylite::KRYLITE_DEVICE
