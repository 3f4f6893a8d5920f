#include "sparse/storage.hpp"

#include "core/error.hpp"
#include "sparse/analysis.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Stored<T> follow(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    if (plan.format == "ell" || plan.format == "hyb") return store_ell(device, a, plan);
    if (plan.format == "dia") return store_dia(device, a, plan);
    if constexpr (is_gpu) {
        if (plan.kernel == "merge_path") return store_for_merge_path(device, a, plan);
        if (plan.kernel == "cusparse") return store_for_cusparse(device, a, plan);
    }
    return store_csr(device, a, plan);
}

template <class T>
StorageReport describe(const StoredMatrix<T>& stored, const StoragePlan& plan, Offset nonzeros) {
    const double padding = double(greater<Offset>(0, stored.places - nonzeros)) / double(greater<Offset>(1, nonzeros));
    StorageReport report{plan.choices(), plan.reason, {}, stored.bytes, padding};
    if (!is_gpu && plan.kernel != "thread_per_row") {
        report.notes.push_back(
            fmt::format("{} is a GPU kernel: the CPU kernel of {} ran in its place", plan.kernel, plan.format));
    }
    if (stored.irregular > 0 && plan.format != "hyb") {
        report.notes.push_back(
            fmt::format("{} entries do not fit {}, and are kept beside it as COO", stored.irregular, plan.format));
    }
    return report;
}

}  // namespace

template <class T>
Stored<T> store(Device& device, const DeviceCsr<T>& a, const Options& options, StorageReport& report) {
    device.tune = Option{.key = "storage.tune", .fallback = "0", .help = ""}.integer(options);  // EXPERIMENT
    const std::vector<StoragePlan> plans = plan_storage(profile_of(device, a), options);
    for (const StoragePlan& plan : plans) {
        if (Stored<T> stored = follow(device, a, plan)) {
            report = describe(*stored, plan, a.nonzeros());
            return stored;
        }
    }
    throw bad_input(
        "storage.format {} does not suit this matrix: most of its entries lie outside what the format holds. "
        "Try storage.format=auto",
        plans.front().format);
}

template <class T>
Stored<T> store_in_place(Device& device, const DeviceCsr<T>& a) {
    return follow(device, a, {.format = "csr", .kernel = "merge_path"});
}

#define INSTANTIATE(T)                                                                      \
    template Stored<T> store(Device&, const DeviceCsr<T>&, const Options&, StorageReport&); \
    template Stored<T> store_in_place(Device&, const DeviceCsr<T>&);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
