// GalerkinRows on a GPU. A team holds all the entries of a group's rows in registers, and takes out the lowest column
// again and again. That is more arithmetic than a hash table needs, but it never waits for memory.
#include "sparse/algebra/galerkin_product.hpp"

#include "core/algorithms.hpp"

namespace krylite::on_gpu {

namespace {

/// Groups fall into tiers by their entries. In tier t, 2 << t threads hold `usual` each; in the last, a warp holds
/// more.
constexpr int usual = 12, most = 32;
constexpr int tiers = 6;
constexpr unsigned taken = UINT32_MAX;  // as `no_group` is

template <class T>
struct Merge {
    MatrixView<T> a;
    PatternView members;
    const Index* group_of;
    const Index* groups = nullptr;  ///< of this tier
    Index count = 0;
    int lanes = 0;
    Offset* start;  ///< while counting, each row's length
    Index* column = nullptr;
    T* value = nullptr;
};

/// Steps through the entries of a group's rows as if they were one row.
struct Cursor {
    Offset member, last_member;
    Offset position = 0, end = 0;

    /// False beyond the last entry.
    __device__ __forceinline__ bool advance(const PatternView& a, const PatternView& members, int steps) {
        for (position += steps; position >= end && member < last_member; ++member) {
            const Index i = load(members.column + member);
            position += load(a.row_start + i) - end;
            end = load(a.row_start + i + 1);
        }
        return position < end;
    }
};

template <class T, int Held, bool WithValues>
__global__ void __launch_bounds__(block_size) merge_kernel(Pass /*pass*/, const __grid_constant__ Merge<T> job) {
    const int lanes = job.lanes;
    const int lane = threadIdx.x & (lanes - 1);
    const Offset slot = (Offset(blockIdx.x) * block_size + threadIdx.x) / lanes;
    const bool within = slot < job.count;
    const Index group = within ? job.groups[slot] : 0;
    Cursor cursor{job.members.begin(group), within ? job.members.end(group) : 0};
    unsigned column[Held];
    T value[Held];
#pragma unroll
    for (int k = 0; k < Held; ++k) {
        const bool exists = cursor.advance(job.a, job.members, k == 0 ? lane : lanes);
        column[k] = exists ? load(job.a.column + cursor.position) : taken;
        value[k] = exists && WithValues ? load(job.a.value + cursor.position) : T(0);
    }
#pragma unroll
    for (unsigned& j : column) j = j != taken ? load(job.group_of + j) : taken;
    // What the registers of the last tier cannot hold is read again each time.
    const auto for_overflow = [&](auto visit) {
        for (Cursor rest = cursor; Held == most && rest.advance(job.a, job.members, lanes);)
            visit(unsigned(job.group_of[job.a.column[rest.position]]), rest.position);
    };

    const Offset first = WithValues ? job.start[group] : 0;
    Index length = 0;
    unsigned kept_column = 0;  // each lane keeps one result in turn, so that the team's writes go together
    T kept_value = 0;
    for (unsigned least = 0;;) {
        unsigned lowest = taken;
#pragma unroll
        for (const unsigned j : column) lowest = min(lowest, j);
        for_overflow([&](unsigned j, Offset) { lowest = j >= least ? min(lowest, j) : lowest; });
        for (int apart = lanes / 2; apart > 0; apart /= 2)
            lowest = min(lowest, __shfl_xor_sync(whole_warp, lowest, apart));
        if (__all_sync(whole_warp, lowest == taken)) break;
        T sum = 0;
#pragma unroll
        for (int k = 0; k < Held; ++k) {
            if (column[k] == lowest) {
                sum += value[k];
                column[k] = taken;
            }
        }
        if constexpr (WithValues) {
            for_overflow([&](unsigned j, Offset k) { sum += j == lowest ? job.a.value[k] : T(0); });
            sum = sum_lanes(sum, lanes);
        }
        if (lowest == taken) continue;
        least = lowest + 1;
        if ((length & (lanes - 1)) == lane) {
            kept_column = lowest;
            kept_value = sum;
        }
        if ((++length & (lanes - 1)) == 0 && WithValues) {
            job.column[first + length - lanes + lane] = Index(kept_column);
            job.value[first + length - lanes + lane] = kept_value;
        }
    }
    if (WithValues && lane < (length & (lanes - 1))) {
        job.column[first + (length & -lanes) + lane] = Index(kept_column);
        job.value[first + (length & -lanes) + lane] = kept_value;
    }
    if (!WithValues && within && lane == 0) job.start[group] = length;
}

struct Tiers {
    Array<Index> groups;       ///< sorted by tier
    std::vector<Index> start;  ///< of each tier among them
};

Tiers tiers_of(const Device& device, const Array<Index>& sizes) {
    const auto count = Index(sizes.size());
    const Index* size = sizes.data();
    Array<Index> keys = tabulate<Index>(device, count, [=] KRYLITE_FN(Index group) {
        Index tier = 0;
        while (tier + 1 < tiers && size[group] > usual * (2 << tier)) ++tier;
        return tier;
    });
    const Array<Index> order = sort_with_order(device, keys, tiers);
    const Index* key = keys.data();
    const Array<Index> start =
        tabulate<Index>(device, tiers + 1, [=] KRYLITE_FN(Index tier) { return first_not_below(key, 0, count, tier); });
    return {order, device.download(start.data(), tiers + 1)};
}

template <bool WithValues, class T>
void merge_tiers(const Device& device, const Tiers& sorted, Merge<T> job) {
    for (int tier = 0; tier < tiers; ++tier) {
        job.groups = sorted.groups.data() + sorted.start[tier];
        job.count = sorted.start[tier + 1] - sorted.start[tier];
        job.lanes = lesser(2 << tier, warp_size);
        launch(device, tier + 1 < tiers ? merge_kernel<T, usual, WithValues> : merge_kernel<T, most, WithValues>,
               {dim3(divide_up(Offset{job.count} * job.lanes, block_size))}, job);
    }
}

}  // namespace

template <class T>
DeviceCsr<T> merge_rows(const Device& device, const DeviceCsr<T>& matrix, const Groups& groups,
                        const Array<Index>& sizes, const Pattern* known) {
    const Index count = groups.count();
    const Tiers sorted = tiers_of(device, sizes);
    DeviceCsr<T> merged{known != nullptr ? *known : Pattern{count, count, device.array<Offset>(Offset{count} + 1), {}},
                        {}};
    Merge<T> job{.a = matrix.view(),
                 .members = groups.members.pattern(),
                 .group_of = groups.of_row.data(),
                 .start = merged.row_start.data()};
    if (known == nullptr) {
        device.fill_bytes(job.start + count, 0, sizeof(Offset));
        merge_tiers<false>(device, sorted, job);
        merged.column = device.array<Index>(device.scan(job.start, count));
    }
    merged.value = device.array<T>(merged.nonzeros());
    job.column = merged.column.data();
    job.value = merged.value.data();
    merge_tiers<true>(device, sorted, job);
    return merged;
}

KRYLITE_INSTANTIATE(merge_rows)

}  // namespace krylite::on_gpu
