#include "sparse/row_engine.hpp"

#include <bit>

namespace krylite::on_cpu {

namespace {

template <class T>
KRYLITE_HOT void finish_tile(const RowJob<T> job, Index first, Index count, int column, T* __restrict product,
                             LaneSums<Dots<T>>* __restrict dots) {
    for (Index word = 0; job.remainder.marks != nullptr && word < count; word += 32) {
        for (unsigned bits = job.remainder.marks[(first + word) / 32]; bits != 0; bits &= bits - 1) {
            const Index i = word + std::countr_zero(bits);
            product[i] = job.remainder.amend(product[i], {first + i, column});
        }
    }
    T* y = job.y.column(column) + first;
    KRYLITE_INDEPENDENT
    for (Index i = 0; i < count; ++i) y[i] = job.combined(product[i], {first + i, column});
    if (dots == nullptr) return;
    const T* u = job.dots.u.column(column) + first;
    const T* v = job.dots.v ? job.dots.v.column(column) + first : u;
    dots->add(0, count, [=](Index i) { return Dots<T>::of(y[i], u[i], v[i]); });
}

}  // namespace

template <class T>
void run_tiles(Device& device, const void* layout, TileProduct<T> product, const RowJob<T>& job, Offset entries) {
    if (device.gate.closed()) return;
    const Chunks chunks{job.y.shape.rows};
    // All columns take each tile in turn, so the matrix comes from memory once.
    const auto run_chunk = [&](int chunk, LaneSums<Dots<T>>* dots) {
        alignas(64) T tile[tile_rows];
        for (Offset first = chunks.begin(chunk); first < chunks.end(chunk); first += tile_rows) {
            const auto count = Index(lesser<Offset>(tile_rows, chunks.end(chunk) - first));
            for (int c = 0; c < job.y.shape.columns; ++c) {
                product(layout, Index(first), count, job.x.column(c), tile);
                finish_tile(job, Index(first), count, c, tile, dots);
            }
        }
    };
    if (!job.dots.u) return chunks.run(entries / 2, [&](int chunk) { run_chunk(chunk, nullptr); });
    job.dots.result[0] = chunks.merge<Dots<T>>(entries / 2, [&](int chunk) {
        LaneSums<Dots<T>> dots;
        run_chunk(chunk, &dots);
        return dots.total();
    });
}

#define INSTANTIATE(T) template void run_tiles(Device&, const void*, TileProduct<T>, const RowJob<T>&, Offset);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::on_cpu
