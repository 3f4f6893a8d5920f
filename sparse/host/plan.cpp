#include "sparse/plan.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/error.hpp"

namespace krylite {

namespace {

constexpr Option format_option{.key = "storage.format",
                               .fallback = "auto",
                               .words = "auto|csr|ell|hyb|dia",
                               .help = "How the matrix is laid out for products"};
constexpr Option kernel_option{.key = "storage.kernel",
                               .fallback = "auto",
                               .words = "auto|thread_per_row|warp_per_row|sub_warp|merge_path|cusparse",
                               .help = "How a product is shared among the GPU's threads"};
constexpr Option lanes_option{.key = "storage.lanes",
                              .fallback = "auto",
                              .words = "auto|2|4|8|16",
                              .help = "Threads for each row in the sub_warp kernel"};
constexpr Option width_option{.key = "storage.ell_width",
                              .kind = Option::Kind::integer,
                              .fallback = "auto",
                              .words = "auto",
                              .high = 2147483647,
                              .help = "Entries of each row in the ELL part of hyb"};
constexpr Option values_option{.key = "storage.values",
                               .fallback = "auto",
                               .words = "auto|full|half",
                               .help = "Whether dia stores all values, or one of each symmetric pair"};
constexpr Option tune_option{
    .key = "storage.tune", .kind = Option::Kind::integer, .fallback = "0", .help = "EXPERIMENT"};

/// An entry in a remainder has two indices, and a pass to itself.
double remainder_cost(const Profile& a, double entries) { return 2 * entries * (a.value_bytes + 8); }

StoragePlan plan_csr(const Profile& a, const Options& options) {
    StoragePlan plan{.format = "csr", .kernel = kernel_option.text(options)};
    const bool uneven = a.longest_row > 64 * std::max(4.0, a.mean_length());
    if (plan.kernel == "auto") plan.kernel = !a.on_gpu ? "thread_per_row" : uneven ? "merge_path" : "sub_warp";
    const int fitting_lanes = std::clamp(int(std::bit_ceil(unsigned(a.mean_length() / 4))), 2, 16);
    if (plan.kernel == "sub_warp") plan.lanes = lanes_option.integer(options, fitting_lanes);
    if (plan.kernel == "warp_per_row") plan.lanes = 32;
    plan.cost = (a.on_gpu ? 1.15 : 1) * (double(a.nonzeros) * (a.value_bytes + 4) + 8.0 * a.rows);
    plan.reason = "no other format would move fewer bytes";
    return plan;
}

StoragePlan plan_ell(const Profile& a, const Options& /*options*/) {
    return {.format = "ell",
            .kernel = "thread_per_row",
            .ell_width = a.longest_row,
            .cost = (a.on_gpu ? 1 : 1.2) * a.rows * a.longest_row * (a.value_bytes + 4),
            .reason = "the rows are of nearly one length"};
}

StoragePlan plan_hyb(const Profile& a, const Options& options) {
    std::vector<Index> lengths{0};
    for (const SampledRow& row : a.sample) lengths.push_back(row.length);
    std::ranges::sort(lengths);
    StoragePlan plan = plan_ell(a, options);
    plan.format = "hyb";
    // An ELL column pays for its padding while about a third of the rows reach it.
    plan.ell_width = std::min(a.longest_row, width_option.integer(options, lengths[lengths.size() * 2 / 3]));
    double tail = 0;
    for (const Index length : lengths) tail += std::max(0, length - plan.ell_width);
    const double held = std::min<double>(double(a.nonzeros), double(a.rows) * plan.ell_width);
    plan.cost *= double(plan.ell_width) / std::max(1, a.longest_row);
    plan.cost += remainder_cost(a, std::max(tail * a.rows / double(lengths.size()), double(a.nonzeros) - held));
    plan.reason = "most rows are of nearly one length, and a few are longer";
    plan.irregular_share = 1;
    return plan;
}

/// The diagonals that at least `least` of the sampled rows use, or the most used of them.
std::vector<Index> common_diagonals(const Profile& a, int least) {
    std::map<Index, int> uses;
    for (std::size_t k = 0; k < a.sample.size(); ++k) {
        for (const Index j : a.columns_of(k)) ++uses[j - a.sample[k].row];
    }
    std::vector<Index> diagonals;
    for (const auto& [offset, count] : uses) {
        if (count >= least) diagonals.push_back(offset);
    }
    std::ranges::stable_sort(diagonals, [&](Index d, Index e) { return uses[d] > uses[e]; });
    diagonals.resize(std::min<std::size_t>(diagonals.size(), most_diagonals));
    std::ranges::sort(diagonals);
    return diagonals;
}

StoragePlan plan_dia(const Profile& a, const Options& options) {
    StoragePlan plan{.format = "dia", .kernel = "thread_per_row", .values = values_option.text(options)};
    plan.diagonals = common_diagonals(a, 1 + int(a.sample.size()) / 40);
    const double sampled = std::max<double>(1, double(a.sample.size()));
    const auto mirrored = std::ranges::count_if(a.sample, &SampledRow::mirrored);
    if (plan.values == "auto") plan.values = double(mirrored) > 0.9 * sampled ? "half" : "full";

    double irregular = 0;
    for (std::size_t k = 0; k < a.sample.size(); ++k) {
        const auto is_held = [&](Index j) { return std::ranges::binary_search(plan.diagonals, j - a.sample[k].row); };
        if (!std::ranges::all_of(a.columns_of(k), is_held)) irregular += a.sample[k].length;
    }
    const double stored = plan.values == "half" ? double(plan.diagonals.size() + 1) / 2 : double(plan.diagonals.size());
    plan.cost = stored * a.rows * a.value_bytes + remainder_cost(a, irregular * a.rows / sampled);
    plan.reason = fmt::format("the entries lie on {} diagonals, which need no indices", plan.diagonals.size());
    return plan;
}

}  // namespace

Options::Values StoragePlan::choices() const {
    Options::Values chosen{{std::string(format_option.key), format}, {std::string(kernel_option.key), kernel}};
    if (kernel == "sub_warp") chosen.emplace(lanes_option.key, std::to_string(lanes));
    if (format == "hyb") chosen.emplace(width_option.key, std::to_string(ell_width));
    if (format == "dia") chosen.emplace(values_option.key, values);
    return chosen;
}

OptionTable storage_option_table() {
    return {format_option, kernel_option, lanes_option, width_option, values_option, tune_option};
}

std::vector<StoragePlan> plan_storage(const Profile& profile, const Options& options) {
    using Planner = StoragePlan (*)(const Profile&, const Options&);
    constexpr std::pair<std::string_view, Planner> planners[] = {
        {"csr", plan_csr}, {"ell", plan_ell}, {"hyb", plan_hyb}, {"dia", plan_dia}};
    const bool is_auto = format_option.is(options, "auto");
    std::vector<StoragePlan> plans;
    for (const auto& [format, planner] : planners) {
        if (!is_auto && !format_option.is(options, format)) continue;
        StoragePlan plan = planner(profile, options);
        if (kernel_option.is(options, "auto") || kernel_option.is(options, plan.kernel)) {
            if (is_auto && plan.format == "dia") plan.irregular_share = 0.25;
            if (!is_auto) plan.reason.clear();
            plans.push_back(std::move(plan));
        } else if (!is_auto) {
            throw bad_input("storage.format {} has no kernel {}: its kernel is {}", format, kernel_option.text(options),
                            plan.kernel);
        }
    }
    std::ranges::stable_sort(plans, {}, &StoragePlan::cost);
    return plans;
}

}  // namespace krylite
