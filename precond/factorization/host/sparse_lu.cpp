// Complete factors, by Eigen's supernodal LU. Its columns are our rows, so it factors the transpose.
#include <Eigen/SparseLU>
#include <bit>
#include <complex>

#include "core/error.hpp"
#include "core/failure.hpp"
#include "precond/factorization/host/steps.hpp"

namespace krylite {

namespace {

template <class T>
using Standard = std::conditional_t<is_complex<T>, std::complex<double>, double>;
template <class T>
using Transpose = Eigen::SparseMatrix<Standard<T>>;
template <class T>
using Lu = Eigen::SparseLU<Transpose<T>, Eigen::NaturalOrdering<int>>;

/// Of A, with `nudge` times each row's largest entry added to its diagonal.
template <class T>
Transpose<T> transpose_of(const Csr<T>& a, double nudge) {
    Transpose<T> transpose(a.rows, a.rows);
    transpose.reserve(a.nonzeros() + a.rows);
    for (Index i = 0; i < a.rows; ++i) {
        transpose.startVec(i);
        Offset k = a.row_start[i];
        const auto copy_up_to = [&](Index last) {
            for (; k < a.row_start[i + 1] && a.column[k] <= last; ++k)
                transpose.insertBack(a.column[k], i) = std::bit_cast<Standard<T>>(a.value[k]);
        };
        copy_up_to(i - 1);
        const T diagonal = k < a.row_start[i + 1] && a.column[k] == i ? a.value[k++] : T(0);
        transpose.insertBack(i, i) = std::bit_cast<Standard<T>>(diagonal + T(nudge * row_size(a, i)));
        copy_up_to(a.rows);
    }
    transpose.finalize();
    return transpose;
}

template <class T>
HostFactors<T> extract(const Lu<T>& lu, const Csr<T>& a, const FactoringPlan& plan) {
    // The supernodes hold L and the diagonal blocks of U.
    const auto& supernodes = lu.matrixU().m_mapL;
    const auto& rest_of_u = lu.matrixU().m_mapU;
    const auto for_column = [&]<class Part>(const Part& part, Index i, auto visit) {
        for (typename Part::InnerIterator entry(part, i); entry; ++entry)
            visit(Index(entry.index()), std::bit_cast<T>(entry.value()));
    };
    HostFactors<T> factors;
    Csr<T>& out = factors.off_diagonal;
    out.rows = a.rows;
    out.columns = a.rows;
    plan.require(lu.nnzL() + lu.nnzU());
    out.column.reserve(lu.nnzL() + lu.nnzU());
    out.value.reserve(lu.nnzL() + lu.nnzU());
    for (Index i = 0; i < a.rows; ++i) {
        plan.checkpoint();
        T pivot = 0;
        for_column(supernodes, i, [&](Index j, T value) { pivot = j == i ? value : pivot; });
        if (const double size = row_size(a, i); size_of(pivot) <= plan.noise * size) {
            pivot = real_part(i > 0 ? factors.pivot.front() : pivot) < 0 ? -size
                                                                         : size;  // a definite matrix keeps its sign
            factors.replaced.push_back(i);
        }
        factors.pivot.push_back(pivot);
        const auto take = [&](Index j, T value) {
            if (j == i || value == T(0)) return;
            out.column.push_back(j);
            out.value.push_back(j < i ? value / factors.pivot[j] : value * pivot);
        };
        for_column(rest_of_u, i, take);
        for_column(supernodes, i, take);
        out.row_start.push_back(Offset(out.column.size()));
    }
    move_columns(out, identity_order(a.rows));
    const auto& place = lu.rowsPermutation().indices();
    factors.column_order = places_in({place.begin(), place.end()});
    return factors;
}

}  // namespace

template <class T>
HostFactors<T> complete_factors(const Csr<T>& a, const FactoringPlan& plan) {
    require_affordable({a.row_start, a.column}, is_complex<T> ? 8 : 2, plan);
    // Eigen stops at a pivot that is exactly zero. A nudge turns it into one that is merely noise.
    for (const double nudge : {0.0, 1e-15, 1e-11}) {
        plan.checkpoint();
        Lu<T> lu;
        lu.isSymmetric(true);  // so that it keeps our order
        lu.setPivotThreshold(plan.pivot_threshold);
        lu.compute(transpose_of(a, nudge));
        if (lu.lastErrorMessage().empty()) return extract(lu, a, plan);
        if (lu.lastErrorMessage().starts_with("UNABLE"))
            throw out_of_memory("out of memory on the host: the factors of {} do not fit", plan.title);
    }
    throw Failure{Status::zero_pivot, "LU met a zero pivot, so the matrix is singular",
                  "Try preconditioner.type=ilut if b is consistent."};
}

KRYLITE_INSTANTIATE_DOUBLE(complete_factors)

}  // namespace krylite
