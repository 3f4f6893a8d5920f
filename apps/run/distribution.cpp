#include "apps/run/distribution.hpp"

#include <algorithm>

#include "krylite/toolkit.hpp"

namespace krylite::app {
namespace {

/// From rank 0, rank r gets values[start(r)] up to values[start(r + 1)], and `overlap` more.
template <class T, class Start>
std::vector<T> hand_out(Ranks& ranks, const T* values, Start start, int overlap = 0) {
    std::vector<std::span<const T>> to(ranks.size);
    for (int r = 0; ranks.rank == 0 && r < ranks.size; ++r)
        to[r] = {values + start(r), values + start(r + 1) + overlap};
    return std::move(ranks.deal(to).front());
}

}  // namespace

Offset from_first_rank(Ranks& ranks, Offset number) { return Offset(allreduce(&ranks, ranks.rank == 0 ? number : 0)); }

Distribution Distribution::even(Ranks& ranks, Offset rows, Offset granule) {
    Distribution made{&ranks};
    const Offset each = rows / granule / ranks.size, spare = rows / granule % ranks.size;
    for (Offset r = 0; r <= ranks.size; ++r) made.first_row.push_back((r * each + std::min(r, spare)) * granule);
    return made;
}

template <class T>
Csr<T> Distribution::spread(Csr<T> whole) const {
    if (!order.empty()) {
        // Two statements, so that the old order is freed before the new one is copied.
        const Matrix<T> renumbered = permute(Matrix<T>(Context("cpu"), std::move(whole)), order, order);
        whole = renumbered.to_host();
    }
    const auto first_entry = [&](int r) { return whole.row_start[first_row[r]]; };
    Csr<T> part{Index(last() - first()), Index(rows()),
                hand_out(
                    *ranks, whole.row_start.data(), [&](int r) { return first_row[r]; }, 1),
                hand_out(*ranks, whole.column.data(), first_entry), hand_out(*ranks, whole.value.data(), first_entry)};
    const Offset skipped = part.row_start.front();
    for (Offset& start : part.row_start) start -= skipped;
    return part;
}

template <class T>
Dense<T> Distribution::spread(Dense<T> whole) const {
    Dense<T> part{Index(last() - first()), Index(from_first_rank(*ranks, whole.columns)), {}};
    std::vector<T> ordered(order.size());
    for (Index column = 0; column < part.columns; ++column) {
        const T* values = whole.value.data() + Offset{column} * whole.rows;
        std::ranges::transform(order, ordered.begin(), [&](Index row) { return values[row]; });
        const std::vector<T> own =
            hand_out(*ranks, order.empty() ? values : ordered.data(), [&](int r) { return first_row[r]; });
        part.value.insert(part.value.end(), own.begin(), own.end());
    }
    return part;
}

template <class T>
Dense<T> Distribution::collect(const Dense<T>& part) const {
    Dense<T> whole{ranks->rank == 0 ? Index(rows()) : 0, part.columns, {}};
    whole.value.resize(Offset{whole.rows} * whole.columns);
    for (Offset column = 0; column < part.columns; ++column) {
        std::vector<std::span<const T>> to(ranks->size);
        to.front() = std::span(part.value).subspan(column * part.rows, part.rows);
        Offset row = 0;
        for (const std::vector<T>& from : ranks->deal(to)) {
            for (const T& value : from) {
                whole.value[column * whole.rows + (order.empty() ? row : order[row])] = value;
                ++row;
            }
        }
    }
    return whole;
}

#define INSTANTIATE(T)                                      \
    template Csr<T> Distribution::spread(Csr<T>) const;     \
    template Dense<T> Distribution::spread(Dense<T>) const; \
    template Dense<T> Distribution::collect(const Dense<T>&) const;
INSTANTIATE(double)
INSTANTIATE(ComplexDouble)

}  // namespace krylite::app
