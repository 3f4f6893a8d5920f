#include "sparse/formats/plan.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace krylite {

namespace option = storage_option;
using enum StorageFormat;

Options::Values StoragePlan::choices() const {
    Options::Values chosen;
    const auto choose = [&](const Option& key, const auto& value) {
        chosen.emplace(key.key, fmt::format("{}", value));
    };
    choose(option::format, option::format.word_for(format));
    choose(option::kernel, option::kernel.word_for(kernel));
    if (format == csr) choose(option::block_threads, block_threads);
    if (lanes > 1 && lanes < 32) choose(option::lanes, lanes);
    if (values) choose(option::values, option::values.word_for(*values));
    if (format == hyb) choose(option::ell_width, width);
    if (format == sell) choose(option::column_bits, column_bits);
    if (format == bsr) choose(option::block_size, block_size);
    return chosen;
}

OptionTable storage_option_table() {
    return {option::format, option::kernel,      option::lanes,      option::block_threads, option::ell_width,
            option::values, option::column_bits, option::block_size, option::renumber};
}

std::vector<Options::Values> variants_of(StorageFormat format) {
    const Options::Values plain{{std::string(option::format.key), std::string(option::format.word_for(format))}};
    std::vector<Options::Values> variants;
    const auto vary = [&](const Option& key, std::string_view word) {
        variants.emplace_back(plain).emplace(key.key, word);
    };
    if (format == dia || format == stencil) {
        using enum ValueStorage;
        for (const ValueStorage values : {KRYLITE_VALUE_STORAGES(KRYLITE_AS_LIST_ITEM)})
            vary(option::values, option::values.word_for(values));
    } else if (format == sell) {
        for (const char* bits : {"32", "16"}) vary(option::column_bits, bits);
    }
    if (variants.empty()) variants.push_back(plain);
    return variants;
}

std::vector<StoragePlan> plan_storage(const Profile& profile, const Options& options) {
    std::vector<StoragePlan> plans = candidate_plans(profile, options);
    const auto format = option::format.choice<StorageFormat>(options);
    const auto kernel = option::kernel.choice<StorageKernel>(options);
    const auto values = option::values.choice<ValueStorage>(options);
    if (values == ValueStorage::half && profile.rows != profile.columns)
        throw bad_input("storage.values=half needs a square matrix");
    std::erase_if(plans, [&](const StoragePlan& plan) {
        return (format && plan.format != format) || (values && plan.values && plan.values != values);
    });
    const std::string_view its_kernel = option::kernel.word_for(plans.front().kernel);
    std::erase_if(plans, [&](const StoragePlan& plan) { return kernel && plan.kernel != kernel; });
    if (plans.empty())
        throw bad_input("storage.format {} has no kernel {}. Try storage.kernel={}", option::format.text(options),
                        option::kernel.text(options), its_kernel);

    std::ranges::stable_sort(plans, {}, &StoragePlan::cost);
    for (StoragePlan& plan : plans) plan.block_threads = option::block_threads.integer(options, plan.block_threads);
    if (format) {
        // With nothing left to fall back on, the last plan is held to the least that still deserves the format's name.
        for (StoragePlan& plan : plans) plan.reason.clear();
        plans.push_back(plans.back());
        StoragePlan& last = plans.back();
        const auto full = std::ranges::find(plans, ValueStorage::full, &StoragePlan::values);
        if (full != plans.end()) last = *full;
        if (format == sell && option::column_bits.is_auto(options)) last.column_bits = 32;
        last.irregular_share = last.values ? 0.5 : 1;
        last.most_places = std::numeric_limits<double>::infinity();
    }
    return plans;
}

bool is_badly_numbered(const Profile& a) {
    constexpr double cached_bytes = 1e6;  // a smaller x is close at hand in any order
    if (a.rows != a.columns || double(a.rows) * a.value_bytes < cached_bytes) return false;
    const double entries = a.mean([&](const SampledRow& row) { return a.entries_of(row).size(); });
    const double near =
        a.mean([&](const SampledRow& row) { return std::ranges::count_if(a.entries_of(row), &SampledEntry::is_near); });
    // No order helps a graph with hubs, or one that is not a mesh and so not mutual.
    return near < 0.55 * entries && a.longest_row < 50 * a.mean_length() &&
           a.mean([](const SampledRow& row) { return row.mutual; }) > 0.9;
}

}  // namespace krylite
