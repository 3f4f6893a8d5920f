#include "sparse/formats/row_engine.hpp"

#include <bit>

namespace krylite::on_cpu {

namespace {

template <class T>
KRYLITE_HOT void finish_tile(const RowProduct<T> job, Index first, Index count, int column,
                             const T* __restrict product) {
    T* y = job.y.column(column) + first;
    KRYLITE_INDEPENDENT
    for (Index i = 0; i < count; ++i) y[i] = job.result(product[i], {first + i, column});
}

template <class T>
void amend_tile(const RemainderView<T>& remainder, Index first, Index count, int column, T* product) {
    for (Index word = 0; remainder.marks != nullptr && word < count; word += 32) {
        for (unsigned bits = remainder.marks[(first + word) / 32]; bits != 0; bits &= bits - 1) {
            const Index i = word + std::countr_zero(bits);
            product[i] = remainder.amend(product[i], {first + i, column});
        }
    }
}

template <class T>
Terms<Dots<T>> dots_of(const RowProduct<T>& job, Index first, Index last) {
    const T *y = job.y.data, *u = job.dots.u.data, *v = job.dots.v.data;
    if (v != nullptr)
        return sum_rows<Dots<T>>(first, last, 0, 0,
                                 [=](int, Entry i) { return Dots<T>::of(y[i.row], u[i.row], v[i.row]); });
    const auto uy = sum_rows<Wide<T>>(first, last, 0, 0, [=](int, Entry i) { return inner(u[i.row], y[i.row]); });
    return Terms<Dots<T>>::of({uy.sums()});
}

}  // namespace

template <class T>
void run_tiles(const Device& device, const void* layout, TileProduct<T> product, const RowProduct<T>& job,
               Offset entries) {
    if (device.stop_mask.closed()) return;
    const bool is_plain = !job.w && job.alpha == T(1);
    // All columns take each tile in turn, so the matrix comes from memory once.
    const auto run_rows = [&](Offset first, Offset last) {
        alignas(64) T tile[tile_rows];
        for (; first < last; first += tile_rows) {
            const auto count = Index(lesser<Offset>(tile_rows, last - first));
            for (int c = 0; c < job.y.shape.columns; ++c) {
                T* sums = is_plain ? job.y.column(c) + first : tile;
                product(layout, Index(first), count, job.x.column(c), sums);
                amend_tile(job.remainder, Index(first), count, c, sums);
                if (!is_plain) finish_tile(job, Index(first), count, c, tile);
            }
        }
    };
    // Where the loops over vectors stay on one thread, a short product would lose more by moving them than it gains.
    const Offset work = greater<Offset>(job.y.shape.rows, entries / 8);
    const Chunks chunks{job.y.shape.rows};
    if (!job.dots.u) return chunks.run(work, [&](int chunk) { run_rows(chunks.begin(chunk), chunks.end(chunk)); });
    job.dots.result[0] = chunks.merge<Dots<T>>(work, [&](int chunk) {
        Terms<Dots<T>> dots{};
        for (Offset first = chunks.begin(chunk); first < chunks.end(chunk); first += Chunks::grain) {
            const auto last = Index(lesser(first + Chunks::grain, chunks.end(chunk)));
            run_rows(first, last);
            dots.merge(dots_of(job, Index(first), last), Add{});
        }
        return dots;
    });
}

KRYLITE_INSTANTIATE(run_tiles)

}  // namespace krylite::on_cpu
