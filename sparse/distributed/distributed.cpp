#include "sparse/distributed/distributed.hpp"

#include <algorithm>

#include "core/algorithms.hpp"
#include "sparse/algebra/triplets.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct Distributed : Operator<T> {
    std::shared_ptr<Operator<T>> local;
    OffDiagonalBlock<T> off_diagonal;
    Array<Index> coupled_rows;
    Array<T> out, in;                ///< all columns of a row together
    Array<T> staged_out, staged_in;  ///< the same arrays, unless MPI needs them in host memory
    std::vector<Ranks::Message> sends, receives;

    Distributed(std::shared_ptr<Operator<T>> block, OffDiagonalBlock<T> given)
        : local(std::move(block)), off_diagonal(std::move(given)) {}

    void reserve(const Device& device, int columns) override {
        local->reserve(device, columns);
        const PatternView a = off_diagonal.entries.pattern();
        coupled_rows = select_where(device, a.rows, [=] KRYLITE_FN(Index i) { return a.length(i) > 0; });
        out = device.array<T>(std::ssize(off_diagonal.halo->sent) * columns);
        staged_out = out;
        in = device.array<T>(std::ssize(off_diagonal.halo->ghosts) * columns);
        staged_in = in;
        if (!is_gpu || device.ranks->reads_device_memory) return;
        staged_out = {std::static_pointer_cast<T>(device.allocate_on_host(out.bytes())), out.size()};
        staged_in = {std::static_pointer_cast<T>(device.allocate_on_host(in.bytes())), in.size()};
    }

    static void address(std::vector<Ranks::Message>& messages, const std::vector<Halo::Share>& shares, T* buffer,
                        Offset columns) {
        messages.clear();
        for (const Halo::Share& share : shares)
            messages.push_back({share.rank, buffer + share.first * columns, share.count * columns * sizeof(T)});
    }

    void send(const Device& device, Input<T> x) {
        const int columns = x.shape.columns;
        const Index* sent = off_diagonal.halo->sent_on_device.data();
        const Offset count = std::ssize(off_diagonal.halo->sent) * columns;
        T* packed = out.data();
        device.for_each(count, [=] KRYLITE_FN(Offset k) { packed[k] = x[{sent[k / columns], int(k % columns)}]; });
        if (staged_out.data() != packed) device.copy(staged_out.data(), packed, count);
        device.wait();
        address(sends, off_diagonal.halo->targets, staged_out.data(), columns);
        address(receives, off_diagonal.halo->sources, staged_in.data(), columns);
        device.ranks->start(receives, sends);
    }

    /// y += factor D times the off-diagonal block's product, where D is `diagonal` or the identity.
    void receive(const Device& device, T factor, const T* diagonal, Vectors<T> y) {
        device.ranks->finish();
        const int columns = y.shape.columns;
        if (staged_in.data() != in.data())
            device.copy(in.data(), staged_in.data(), std::ssize(off_diagonal.halo->ghosts) * columns);
        const MatrixView<T> a = off_diagonal.entries.view();
        const Index* rows = coupled_rows.data();
        const T* ghost = in.data();
        device.for_each(coupled_rows.size() * columns, [=] KRYLITE_FN(Offset task) {
            const Entry i{rows[task / columns], int(task % columns)};
            T sum = 0;
            for (Offset k = a.begin(i.row); k < a.end(i.row); ++k)
                sum += a.value[k] * ghost[Offset{a.column[k]} * columns + i.column];
            y[i] += factor * (diagonal != nullptr ? diagonal[i.row] * sum : sum);
        });
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        send(device, x);
        local->apply(device, x, y);
        receive(device, T(1), nullptr, y);
    }
    void apply_and_add(const Device& device, T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) override {
        send(device, x);
        local->apply_and_add(device, alpha, x, beta, w, y);
        receive(device, alpha, nullptr, y);
    }
    void relax(const Device& device, Input<T> x, Input<T> b, const T* d, Real<T> weight, Vectors<T> y) override {
        send(device, x);
        local->relax(device, x, b, d, weight, y);
        receive(device, T(-weight), d, y);
    }
};

template <class T>
struct Placed {
    Offset row, column;
    T value;

    [[nodiscard]] std::pair<Offset, Offset> place() const { return {row, column}; }
};

/// On the host, row by row, with global numbers.
template <class T, class Global>
std::vector<Placed<T>> entries_of(const Device& device, const DeviceCsr<T>& a, Offset first_row, Global global) {
    const std::vector<Index> row = device.download(rows_of_entries(device, a).data(), a.nonzeros());
    const std::vector<Index> column = device.download(a.column.data(), a.nonzeros());
    const std::vector<T> value = device.download(a.value.data(), a.nonzeros());
    std::vector<Placed<T>> entries(a.nonzeros());
    for (Offset k = 0; k < a.nonzeros(); ++k) entries[k] = {first_row + row[k], global(column[k]), value[k]};
    return entries;
}

template <class T>
std::vector<Placed<T>> entries_of(const Device& device, const OffDiagonalBlock<T>& off_diagonal) {
    return entries_of(device, off_diagonal.entries, off_diagonal.halo->first_row[device.ranks->rank],
                      [&](Index j) { return off_diagonal.halo->ghosts[j]; });
}

}  // namespace

template <class T>
std::shared_ptr<Operator<T>> with_off_diagonal(const Device& device, std::shared_ptr<Operator<T>> local,
                                               const OffDiagonalBlock<T>& off_diagonal) {
    if (!off_diagonal) return local;
    const auto whole = std::make_shared<Distributed<T>>(std::move(local), off_diagonal);
    whole->reserve(device, 1);
    return whole;
}

template <class T>
DeviceCsr<T> columns_of(const Device& device, const DeviceCsr<T>& matrix, Index first, Index count) {
    const MatrixView<T> a = matrix.view();
    const Starts rows = starts_of(
        device, a.rows, [=] KRYLITE_FN(Index i) { return a.from_column(i, first + count) - a.from_column(i, first); });
    const DeviceCsr<T> part{{a.rows, count, rows.start, device.array<Index>(rows.total)}, device.array<T>(rows.total)};
    const Offset* start = rows.start.data();
    Index* column = part.column.data();
    T* value = part.value.data();
    device.for_each(
        a.rows,
        [=] KRYLITE_FN(Index i) {
            for (Offset from = a.from_column(i, first), to = start[i]; to < start[i + 1]; ++from, ++to) {
                column[to] = a.column[from] - first;
                value[to] = a.value[from];
            }
        },
        2 * matrix.walk());
    return part;
}

// Each rank sends its off-diagonal block to the owners of the mirror entries, who compare.
template <class T>
std::optional<Asymmetry<T>> find_asymmetry(const Device& device, const DeviceCsr<T>& local,
                                           const OffDiagonalBlock<T>& off_diagonal, const RowSizes& sizes,
                                           double tolerance) {
    std::optional<Asymmetry<T>> own = find_asymmetry(device, local, sizes, tolerance);
    if (!off_diagonal) return own;
    Ranks& ranks = *device.ranks;
    const Offset first = off_diagonal.halo->first_row[ranks.rank];
    std::vector<Asymmetry<T>> found;
    if (own) found.push_back({first + own->row, first + own->column, own->value, own->mirror});

    const std::vector<Placed<T>> entries = entries_of(device, off_diagonal);
    const std::vector<double> size = device.download(sizes.of_row.data(), local.rows);
    std::vector<std::vector<Placed<T>>> out(ranks.size);
    for (const Placed<T>& entry : entries) out[off_diagonal.halo->owner_of(entry.column)].push_back(entry);
    for (const std::vector<Placed<T>>& part : ranks.deal(out)) {
        for (const Placed<T>& theirs : part) {
            const std::pair place(theirs.column, theirs.row);
            const auto mine = std::ranges::lower_bound(entries, place, {}, &Placed<T>::place);
            const T mirror = mine != entries.end() && mine->place() == place ? mine->value : T(0);
            if (found.empty() && magnitude(theirs.value - conjugate(mirror)) > tolerance * size[theirs.column - first])
                found.push_back({theirs.row, theirs.column, theirs.value, mirror});
        }
    }
    found = ranks.gather(found);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

template <class T>
DeviceCsr<T> replicate(const Device& device, const DeviceCsr<T>& local, const OffDiagonalBlock<T>& off_diagonal) {
    const Offset first = off_diagonal.halo->first_row[device.ranks->rank];
    std::vector<Placed<T>> entries = entries_of(device, local, first, [=](Index j) { return first + j; });
    for (const Placed<T>& entry : entries_of(device, off_diagonal)) entries.push_back(entry);
    entries = device.ranks->gather(entries);
    const Offset count = std::ssize(entries);
    const Array<Placed<T>> all = device.copy_of(entries.data(), count);
    const Placed<T>* entry = all.data();
    const auto rows = Index(off_diagonal.halo->global_rows());
    const Assembly assembly = assembly_of(
        device, rows, rows, tabulate<Index>(device, count, [=] KRYLITE_FN(Offset k) { return entry[k].row; }),
        tabulate<Index>(device, count, [=] KRYLITE_FN(Offset k) { return entry[k].column; }));
    const Offset* order = assembly.order.data();
    return {assembly.pattern, tabulate<T>(device, count, [=] KRYLITE_FN(Offset k) { return entry[order[k]].value; })};
}

KRYLITE_INSTANTIATE(with_off_diagonal)
KRYLITE_INSTANTIATE(replicate)
#define INSTANTIATE_DOUBLE(T)                                                               \
    template DeviceCsr<T> columns_of(const Device&, const DeviceCsr<T>&, Index, Index);     \
    template std::optional<Asymmetry<T>> find_asymmetry(const Device&, const DeviceCsr<T>&, \
                                                        const OffDiagonalBlock<T>&, const RowSizes&, double);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE_DOUBLE)

}  // namespace krylite::KRYLITE_DEVICE
