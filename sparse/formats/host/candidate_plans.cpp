// The cost model. Products are bound by memory, so a plan costs the bytes that it moves; other limits (launches, long
// chains of loads, a CPU's scalar arithmetic) count as the bytes that could be moved in their time.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "sparse/formats/plan.hpp"

namespace krylite {

namespace {

namespace option = storage_option;
using enum StorageFormat;
using enum StorageKernel;
using enum ValueStorage;

Index length_of(const SampledRow& row) { return row.length; }

class Planner {
public:
    Planner(const Profile& profile, const Options& options) : a_(profile), options_(options) {}

    std::vector<StoragePlan> all() {
        add_csr();
        add_diagonal_formats();
        add_sell_and_bsr();
        add_ell_and_hyb();
        add({.format = dense,
             .kernel = blas,
             .cost = rows_ * a_.columns * value_ + 2 * launch_,
             .reason = "the matrix is mostly full, so indices would cost more than the zeros"});
        add({.format = coo, .kernel = segmented_scan, .cost = remainder(nonzeros_) + 16 * rows_ + 3 * launch_});
        add({.format = csc, .kernel = scatter, .cost = nonzeros_ * (5 * value_ + 8) + 16 * rows_ + 3 * launch_});
        return std::move(plans_);
    }

private:
    void add(StoragePlan plan) { plans_.push_back(std::move(plan)); }

    /// One thread's walk along a row, `batch` loads at a time.
    [[nodiscard]] double chain(double length, double batch) const { return launch_ / 4 * std::ceil(length / batch); }
    /// Entries beside the regular part have two indices, and two launches to themselves.
    [[nodiscard]] double remainder(double entries) const {
        return entries > 0 ? 1.5 * entries * (value_ + 8) + 2 * launch_ : 0;
    }
    /// The sample sees the many rows that misfit, and the profile the one longest.
    template <class Misfits>
    [[nodiscard]] double misfit_entries(Index width, Misfits misfits) const {
        const double sampled =
            rows_ * a_.mean([&](const SampledRow& row) { return row.length > width || misfits(row) ? row.length : 0; });
        return std::max<double>(sampled, a_.longest_row > width ? a_.longest_row : 0);
    }
    /// Lets the conversion find twice the remainder that was foreseen, and a little more.
    [[nodiscard]] double allowance(double entries) const {
        return std::min(0.3, 0.04 + 2 * entries / std::max(1.0, nonzeros_));
    }

    void add_csr() {
        const double bytes = nonzeros_ * (value_ + 4) + 8 * rows_;
        const int lanes =
            option::lanes.integer(options_, std::clamp(int(std::bit_ceil(unsigned(std::ceil(mean_ / 4)))), 2, 16));
        const auto add_kernel = [&](StorageKernel kernel, int kernel_lanes, double gpu_cost, const char* reason = "") {
            // On the CPU each row is one chain of additions, and its end is a branch that is hard to foresee.
            const double cpu_cost = (kernel == thread_per_row ? 1 : 2) * (std::max(bytes, 18 * nonzeros_) + 16 * rows_);
            add({.format = csr,
                 .kernel = kernel,
                 .lanes = kernel_lanes,
                 .cost = a_.on_gpu ? gpu_cost : cpu_cost,
                 .reason = reason});
        };
        const char* no_better = "no other format would be faster";
        add_kernel(thread_per_row, 1, 3 * bytes + chain(a_.longest_row, 4), no_better);
        add_kernel(sub_warp, lanes, 1.25 * bytes + chain(a_.longest_row, 4 * lanes), no_better);
        add_kernel(warp_per_row, 32, 1.25 * std::max(bytes, 1000 * rows_) + chain(a_.longest_row, 128),
                   "the rows are long");
        add_kernel(merge_path, 1, 1.05 * bytes + 2 * launch_, "an even split of the entries suits rows of any length");
        add_kernel(shared_row_tile, 1, never);
        for (const StorageKernel named_only : {shared_column_block, prefetch, work_queue})
            add_kernel(named_only, lanes, never);
        add_kernel(cusparse, 1, never);
    }

    void add_ell_and_hyb() {
        const auto cost_of = [&](double width) {
            return 1.1 * rows_ * width * (value_ + 4) + 16 * rows_ + chain(width, 4) + launch_;
        };
        add({.format = ell,
             .width = a_.longest_row,
             .cost = cost_of(a_.longest_row),
             .reason = "the rows are of nearly one length"});
        // An ELL column pays for its padding while about half of the rows reach it.
        const Index width = std::min(a_.longest_row, option::ell_width.integer(options_, a_.quantile(0.55, length_of)));
        const double tails = rows_ * a_.mean([&](const SampledRow& row) { return std::max(0, row.length - width); });
        add({.format = hyb,
             .width = width,
             .cost = cost_of(width) +
                     remainder(std::max({tails, nonzeros_ - rows_ * width, double(a_.longest_row - width)})),
             .reason = "most rows are of nearly one length, and a few are longer"});
    }

    void add_sell_and_bsr() {
        const auto width = Index(std::min<double>(a_.longest_row, 4 * mean_ + 32));
        const double tails = misfit_entries(width, [](const SampledRow&) { return false; });
        const double spread = a_.quantile(0.97, length_of) - a_.quantile(0.03, length_of);
        const double places = nonzeros_ + rows_ * std::min<double>(spread, width) / (a_.on_gpu ? 14 : 56);
        const double besides = rows_ + remainder(tails);

        const double far = a_.mean([&](const SampledRow& row) {
            return std::ranges::count(a_.entries_of(row), false, &SampledEntry::is_near);
        });
        const double wide = a_.mean([&](const SampledRow& row) {
            const auto entries = a_.entries_of(row);
            return a_.columns > 65536 && !entries.empty() && entries.back().column - entries.front().column > 60000;
        });
        for (const int bits : {16, 32}) {
            if (option::column_bits.integer(options_, bits) != bits) continue;
            const double scalar_cost = a_.on_gpu    ? 0
                                       : bits == 32 ? 1
                                                    : 1 + 8 * wide;  // the CPU gathers x, and perhaps first its page
            const bool fits = bits == 32 || a_.columns <= 65536 || (far < 0.3 * mean_ && a_.longest_row < 50 * mean_);
            add({.format = sell,
                 .column_bits = bits,
                 .width = width,
                 .cost = fits ? places * (value_ + bits / 8.0 + scalar_cost) + chain(width, 4) + besides : never,
                 .reason =
                     fmt::format("slices of rows sorted by length need little padding, with {}-bit columns", bits),
                 .irregular_share = allowance(tails)});
        }

        const int size = option::block_size.integer(options_, node_size_of(a_));
        const double block_places =
            std::max(nonzeros_, rows_ * std::min(width, a_.quantile(0.9, length_of))) * block_fill(a_, size);
        add({.format = bsr,
             .block_size = size,
             .width = width,
             .cost = size > 1 ? block_places * (value_ + 4.0 / (size * size) + (a_.on_gpu || size == 3 ? 0 : 4)) +
                                    chain(width, 4 * size) + besides
                              : never,
             .reason = fmt::format("the entries come in {0} x {0} blocks, which share one index", size),
             .irregular_share = allowance(tails),
             .most_places = 1.15 * block_places});
    }

    /// The diagonals that more than a few of the sampled rows use.
    [[nodiscard]] std::vector<Index> common_diagonals() const {
        std::vector<Index> offsets;
        for (const SampledRow& row : a_.sample) {
            for (const SampledEntry& entry : a_.entries_of(row)) offsets.push_back(entry.column - row.row);
        }
        std::ranges::sort(offsets);
        std::vector<std::pair<std::ptrdiff_t, Index>> by_use;
        for (auto first = offsets.begin(); first != offsets.end();) {
            const auto last = std::upper_bound(first, offsets.end(), *first);
            if (last - first > std::ssize(a_.sample) / 40) by_use.emplace_back(first - last, *first);
            first = last;
        }
        std::ranges::sort(by_use);
        offsets.clear();
        for (std::size_t d = 0; d < std::min<std::size_t>(by_use.size(), most_diagonals); ++d)
            offsets.push_back(by_use[d].second);
        std::ranges::sort(offsets);
        return offsets;
    }

    void add_diagonal_formats() {
        // The CPU's vector instructions need runs of rows that are all alike.
        const auto repeats = [&](const auto& flags) {
            return a_.on_gpu ? std::ranges::count(flags, true) > 0 : flags[0];
        };
        const double new_shapes = a_.mean([&](const SampledRow& row) { return !repeats(row.same_shape); });
        const double new_values = a_.mean([&](const SampledRow& row) { return !repeats(row.same_values); });
        const std::vector<Index> diagonals = common_diagonals();
        const auto count = Index(diagonals.size());
        const Index width = std::min(Profile::most_columns, a_.quantile(0.95, length_of));
        const Index upper_width = a_.quantile(0.95, [&](const SampledRow& row) {
            return std::ranges::count_if(a_.entries_of(row),
                                         [&](const SampledEntry& entry) { return entry.column >= row.row; });
        });

        const bool is_bfloat16 = std::ranges::binary_search(diagonals, 0) && a_.mean([&](const SampledRow& row) {
            return !std::ranges::all_of(a_.entries_of(row), &SampledEntry::is_bfloat16);
        }) == 0;
        const double run_cost = a_.on_gpu ? 0 : 4;  // of starting a run, for each diagonal, in values read
        for (const ValueStorage values : {table, half, full}) {
            const auto is_unmirrored = [&](const SampledRow& row) { return values == half && !row.mirrored; };
            const char* kept = values == table  ? ", and rows repeat, so their values fit in a table"
                               : values == half ? ", and symmetry halves the values"
                                                : "";
            const double off_diagonals = misfit_entries(count, [&](const SampledRow& row) {
                const auto is_on = [&](const SampledEntry& entry) {
                    return std::ranges::binary_search(diagonals, entry.column - row.row);
                };
                return is_unmirrored(row) || !std::ranges::all_of(a_.entries_of(row), is_on);
            });
            // Even with no bytes to read, each entry takes a load of x and a multiplication.
            const double stored = values == table  ? (0.25 + new_values * run_cost) * count
                                  : values == half ? (count + 1) / 2.0
                                                   : count;
            add({.format = dia,
                 .values = values,
                 .diagonals = diagonals,
                 .is_bfloat16 = is_bfloat16,
                 .cost = values == table && new_values > 0.5
                             ? never
                             : rows_ * stored * value_ + chain(count, 7) + remainder(off_diagonals),
                 .reason = fmt::format("the entries lie on {} diagonals, which need no indices{}", count, kept),
                 .irregular_share = allowance(off_diagonals)});

            const double misfits = misfit_entries(width, is_unmirrored);
            const Index stored_width = values == half ? upper_width : width;
            const double fresh = values == table ? new_values : new_shapes;
            // With half of the values, a run of the CPU's also ends where a neighbour changes its shape.
            const double breaks = !a_.on_gpu && values == half ? fresh * width / 3 : fresh;
            const double per_row = 4 + (values == table ? 0.3 * width : stored_width) * value_ +
                                   width * (1 + breaks * (4 + run_cost * value_));
            add({.format = stencil,
                 .values = values,
                 .width = width,
                 .stored_width = stored_width,
                 .cost = fresh > 0.5 ? never
                                     : rows_ * per_row + chain(width + 7, width > 27 ? 1.5 : 7) + remainder(misfits),
                 .reason = fmt::format("rows repeat a few shapes, which need no indices{}", kept),
                 .irregular_share = allowance(misfits)});
        }
    }

    static constexpr double never = 1e300;

    const Profile& a_;
    const Options& options_;
    double rows_ = a_.rows, nonzeros_ = double(a_.nonzeros), mean_ = a_.mean_length(), value_ = a_.value_bytes;
    double launch_ = a_.on_gpu ? 5e6 : 0;
    std::vector<StoragePlan> plans_;
};

}  // namespace

std::vector<StoragePlan> candidate_plans(const Profile& profile, const Options& options) {
    return Planner(profile, options).all();
}

}  // namespace krylite
