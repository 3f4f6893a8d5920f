// Sparse times sparse on a GPU. Rows fall into tiers by their length in the product: the longer a row, the more
// threads share it. All but the last tier keep the row in shared memory.
#include "sparse/algebra/multiply.hpp"
#include "sparse/algebra/row_sort.hpp"

namespace krylite::on_gpu {

namespace {

constexpr Index unbounded = INT32_MAX;

/// Rows of `Least` to `Most` entries, each in the hands of `Lanes` threads.
template <int Lanes, Index Least, Index Most>
struct Tier {
    static constexpr int lanes = Lanes;
    static constexpr int teams = block_size / Lanes;
    static constexpr Index least = Least, most = Most;
    static constexpr bool in_shared = Most != unbounded;
    static constexpr int room = in_shared ? Most : 1;  ///< in shared memory, for each team

    __device__ static void sync() {
        if constexpr (Lanes <= warp_size) {
            Team(Lanes).sync();
        } else {
            __syncthreads();
        }
    }
};

template <class Visit>
void for_each_tier(Visit visit) {
    visit(Tier<8, 1, 64>{});
    visit(Tier<warp_size, 65, 256>{});
    visit(Tier<block_size, 257, 2048>{});
    visit(Tier<block_size, 2049, unbounded>{});
}

template <class Tier>
Array<Index> rows_in(const Device& device, PatternView c) {
    const auto belongs = [=] KRYLITE_FN(Index i) { return c.length(i) >= Tier::least && c.length(i) <= Tier::most; };
    return find_first(device, c.rows, belongs) ? select_where(device, c.rows, belongs) : Array<Index>{};
}

// ---- The pattern

constexpr Index vacant = -1;

/// A set of columns with open addressing. It must never fill up.
struct ColumnSet {
    Index* slot;
    unsigned last;  ///< one less than their number

    /// Whether j is new.
    __device__ __forceinline__ bool insert(Index j) const {
        const unsigned scrambled = unsigned(j) * 0x9e3779b1U;
        for (auto s = unsigned(scrambled * (last + std::uint64_t{1}) >> 32);; s = s < last ? s + 1 : 0) {
            Index held = peek(slot + s);
            if (held == vacant) held = atomicCAS(slot + s, vacant, j);
            if (held == vacant || held == j) return held == vacant;
        }
    }
};

/// One pass over some rows of the product: the first counts their columns, and the second lists them in any order.
struct Search {
    PatternView a, between, b;
    Offset* start;  ///< while counting, each row's length: a lower bound if that exceeds the tier's
    Index* column;  ///< null while counting
    const Index* rows;
    Index count;
    int width;  ///< threads that share a row of the second factor

    // For the last tier.
    const Offset* set_size = nullptr;
    Index* sets = nullptr;
    Offset largest_set = 0;
};

template <class Tier>
__global__ void __launch_bounds__(block_size) search_kernel(Pass /*pass*/, Search job) {
    // A team stops once it has found too many, by when each thread may have added one more.
    constexpr int shared_slots = 2 * Tier::room;
    static_assert(!Tier::in_shared || Tier::room + Tier::lanes < shared_slots);
    __shared__ Index slots[Tier::teams][shared_slots];
    __shared__ Index found_by[Tier::teams];
    const int team = threadIdx.x / Tier::lanes;
    const int lane = threadIdx.x % Tier::lanes;
    Index* found = found_by + team;
    const PatternView a = job.a;
    const PatternView m = job.between;
    const PatternView b = job.b;

    for (Offset r = Offset(blockIdx.x) * Tier::teams + team; r < job.count; r += Offset(gridDim.x) * Tier::teams) {
        const Index i = job.rows[r];
        const ColumnSet set = Tier::in_shared
                                  ? ColumnSet{slots[team], shared_slots - 1}
                                  : ColumnSet{job.sets + blockIdx.x * job.largest_set, unsigned(job.set_size[r] - 1)};
        for (Offset s = lane; s <= set.last; s += Tier::lanes) set.slot[s] = vacant;
        if (lane == 0) *found = 0;
        Tier::sync();

        Index* list = job.column != nullptr ? job.column + job.start[i] : nullptr;
        const auto fits = [=] { return !Tier::in_shared || peek(found) <= Tier::most; };
        const auto take_row = [&](Index k, int first, int step) {
            for (Offset kj = b.begin(k) + first, b_end = b.end(k); kj < b_end && fits(); kj += step) {
                const Index j = load(b.column + kj);
                if (!set.insert(j)) continue;
                const Index place = atomicAdd(found, 1);
                if (list != nullptr) list[place] = j;
            }
        };
        const int groups = Tier::lanes / job.width, turn = lane % job.width;
        for (Offset ik = a.begin(i) + lane / job.width, a_end = a.end(i); ik < a_end && fits(); ik += groups) {
            const Index k = load(a.column + ik);
            if (m.row_start == nullptr) {
                take_row(k, turn, job.width);
            } else {
                for (Offset kl = m.begin(k) + turn; kl < m.end(k); kl += job.width) take_row(load(m.column + kl), 0, 1);
            }
        }
        Tier::sync();
        if (lane == 0 && job.column == nullptr) job.start[i] = peek(found);
    }
}

/// Twice the most columns that each of the rows can have.
Array<Offset> set_sizes(const Device& device, const Search& job) {
    const Index* row = job.rows;
    const PatternView a = job.a, b = job.b;
    const bool is_triple = job.between.row_start != nullptr;
    return tabulate<Offset>(device, job.count, [=] KRYLITE_FN(Index r) {
        Offset terms = is_triple ? b.columns : 0;
        for (Offset k = a.begin(row[r]); k < a.end(row[r]) && terms < b.columns; ++k) terms += b.length(a.column[k]);
        return 2 * lesser<Offset>(terms, b.columns);
    });
}

template <class Tier>
void search(const Device& device, const Pattern& a, const Pattern* between, const Pattern& b, const Array<Index>& rows,
            Offset* start, Index* column) {
    if (rows.empty()) return;
    const double length = (between != nullptr ? *between : b).mean_length();
    const int width = Tier::lanes > warp_size ? warp_size : lesser(Tier::lanes, lanes_for(length, 8));
    const PatternView middle = between != nullptr ? between->pattern() : PatternView{};
    Search job{.a = a.pattern(),
               .between = middle,
               .b = b.pattern(),
               .start = start,
               .column = column,
               .rows = rows.data(),
               .count = Index(rows.size()),
               .width = width};
    Offset blocks = divide_up(rows.size(), Tier::teams);
    Array<Offset> sizes;
    Array<Index> sets;
    if (!Tier::in_shared) {
        constexpr Offset slots_to_spend = Offset{1} << 27;
        sizes = set_sizes(device, job);
        const Offset* size = sizes.data();
        job.set_size = size;
        job.largest_set = Offset(device.largest(job.count, [=] KRYLITE_FN(Index r) { return double(size[r]); }));
        blocks = lesser<Offset>(blocks, 8 * device.native.multiprocessors);
        blocks = lesser(blocks, 1 + slots_to_spend / job.largest_set);
        sets = device.array<Index>(blocks * job.largest_set);
        job.sets = sets.data();
    }
    launch(device, search_kernel<Tier>, {dim3(blocks)}, job);
}

/// The rows that the tier before found too long.
Array<Index> rows_from(const Device& device, const Offset* length, Index rows, Index least) {
    const auto reaches = [=] KRYLITE_FN(Index i) { return length[i] >= least; };
    return find_first(device, rows, reaches) ? select_where(device, rows, reaches) : Array<Index>{};
}

// ---- The values

/// A team takes the entries of A's row in turn. Those of one row of B go to distinct places, so no two threads meet.
template <class Tier, class T>
__global__ void __launch_bounds__(block_size)
    values_kernel(Pass /*pass*/, MatrixView<T> a, MatrixView<T> m, MatrixView<T> b, PatternView c, T* value,
                  const Index* rows, Index count) {
    __shared__ T sums[Tier::teams][Tier::room];
    __shared__ Index columns[Tier::teams][Tier::room];
    const int team = threadIdx.x / Tier::lanes;
    const int lane = threadIdx.x % Tier::lanes;
    const Offset r = Offset(blockIdx.x) * Tier::teams + team;
    if (r >= count) return;
    const Index i = rows[r];
    const Offset first = c.begin(i);
    const Index length = c.length(i);
    T* sum = Tier::in_shared ? sums[team] : value + first;
    const Index* column = Tier::in_shared ? columns[team] : c.column + first;
    for (Offset k = lane; k < length; k += Tier::lanes) {
        sum[k] = T(0);
        if (Tier::in_shared) columns[team][k] = load(c.column + first + k);
    }
    Tier::sync();
    const auto add_row = [&](Index k, T factor) {
        for (Offset kj = b.begin(k) + lane, b_end = b.end(k); kj < b_end; kj += Tier::lanes) {
            const T term = factor * b.value[kj];
            sum[first_not_below(column, Index{0}, length - 1, load(b.column + kj))] += term;
        }
        Tier::sync();
    };
    for (Offset ik = a.begin(i), a_end = a.end(i); ik < a_end; ++ik) {
        const Index k = load(a.column + ik);
        const T factor = a.value[ik];
        if (m.row_start == nullptr) {
            add_row(k, factor);
        } else {
            for (Offset kl = m.begin(k), m_end = m.end(k); kl < m_end; ++kl)
                add_row(load(m.column + kl), factor * m.value[kl]);
        }
    }
    if constexpr (Tier::in_shared) {
        for (Index k = lane; k < length; k += Tier::lanes) value[first + k] = sum[k];
    }
}

}  // namespace

Pattern multiply_patterns(const Device& device, const Pattern& a, const Pattern& b, const Pattern* between) {
    Pattern unsorted{a.rows, b.columns, device.zeros<Offset>(Offset{a.rows} + 1), {}};
    Offset* start = unsorted.row_start.data();
    for_each_tier([&]<class Tier>(Tier) {
        const Array<Index> rows =
            Tier::least == 1 ? counting(device, a.rows) : rows_from(device, start, a.rows, Tier::least);
        search<Tier>(device, a, between, b, rows, start, nullptr);
    });
    unsorted.column = device.array<Index>(device.scan(start, a.rows));
    for_each_tier([&]<class Tier>(Tier) {
        search<Tier>(device, a, between, b, rows_in<Tier>(device, unsorted.pattern()), start, unsorted.column.data());
    });

    Pattern product{a.rows, b.columns, unsorted.row_start, device.array<Index>(unsorted.nonzeros())};
    const Index* listed = unsorted.column.data();
    Index* column = product.column.data();
    sort_rows(device, unsorted, [=] KRYLITE_FN(Index, Offset from, Offset to) { column[to] = listed[from]; });
    return product;
}

template <class T>
DeviceCsr<T> multiply_values(const Device& device, const DeviceCsr<T>& a, const DeviceCsr<T>& b, const Pattern& product,
                             const DeviceCsr<T>* between) {
    DeviceCsr<T> result{product, device.array<T>(product.nonzeros())};
    for_each_tier([&]<class Tier>(Tier) {
        const Array<Index> rows = rows_in<Tier>(device, product.pattern());
        launch(device, values_kernel<Tier, T>, {dim3(divide_up(rows.size(), Tier::teams))}, a.view(),
               between != nullptr ? between->view() : MatrixView<T>{}, b.view(), product.pattern(), result.value.data(),
               static_cast<const Index*>(rows.data()), Index(rows.size()));
    });
    return result;
}

KRYLITE_INSTANTIATE(multiply_values)

}  // namespace krylite::on_gpu
