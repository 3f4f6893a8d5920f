#include "sparse/formats/storage.hpp"

#include "core/error.hpp"
#include "sparse/algebra/permute.hpp"
#include "sparse/analysis.hpp"
#include "sparse/ordering/clusters.hpp"
#include "sparse/ordering/cuthill_mckee.hpp"
#include "sparse/ordering/renumbering.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Stored<T> lay_out(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    if (a.rows == 0 || a.columns == 0) return store_csr(device, a, plan);  // there is nothing to lay out
    using enum StorageFormat;
    if (plan.format == coo) return store_coo(device, a, plan);
    if (plan.format == csc) return store_csc(device, a, plan);
    if (plan.format == ell || plan.format == hyb) return store_ell(device, a, plan);
    if (plan.format == dia)
        return plan.values == ValueStorage::table ? store_dia_table(device, a, plan) : store_dia(device, a, plan);
    if (plan.format == stencil) return store_stencil(device, a, plan);
    if (plan.format == sell) return store_sell(device, a, plan);
    if (plan.format == bsr) return store_bsr(device, a, plan);
    if (plan.format == dense) return store_dense(device, a, plan);
    if constexpr (is_gpu) {
        using enum StorageKernel;
        const StorageKernel kernel = plan.kernel;
        if (kernel == merge_path || kernel == shared_row_tile) return store_for_merge_path(device, a, plan);
        if (kernel == cusparse) return store_for_cusparse(device, a, plan);
        if (kernel == shared_column_block || kernel == prefetch || kernel == work_queue)
            return store_for_csr_strategy(device, a, plan);
    }
    return store_csr(device, a, plan);
}

template <class T>
StorageReport describe(const StoredMatrix<T>& stored, const StoragePlan& plan, Offset nonzeros) {
    const double padding = double(greater<Offset>(0, stored.places - nonzeros)) / double(greater<Offset>(1, nonzeros));
    StorageReport report{
        .choices = plan.choices(), .reason = plan.reason, .notes = {}, .bytes = stored.bytes, .padding = padding};
    const std::string_view format = storage_option::format.word_for(plan.format);
    if (!is_gpu && ((plan.format == StorageFormat::csr && plan.kernel != StorageKernel::thread_per_row) ||
                    plan.format == StorageFormat::coo)) {
        report.notes.push_back(fmt::format("{} is a GPU kernel: the CPU kernel of {} ran in its place",
                                           storage_option::kernel.word_for(plan.kernel), format));
    }
    if (stored.irregular > 0 && plan.format != StorageFormat::hyb) {
        report.notes.push_back(
            fmt::format("{} entries do not fit {}, and are kept beside it as COO", stored.irregular, format));
    }
    return report;
}

template <class T>
Profile profile_for(const Device& device, const DeviceCsr<T>& a, const Options& options) {
    // For a small matrix, a close look would cost the CPU more than a better format could gain.
    const bool is_hasty = !is_gpu && storage_option::format.is_auto(options);
    const Offset rows = is_hasty ? a.nonzeros() / 2048 : Profile::most_rows;
    return profile_of(device, a, Index(std::clamp<Offset>(rows, 16, Profile::most_rows)));
}

/// Each node goes where its first row would be. Rows that do not fill a node stay last.
Array<Index> order_of_nodes(const Device& device, const Pattern& a, Renumbering renumbering, int size) {
    Array<Index> rows =
        renumbering == Renumbering::clusters ? cluster_order(device, a) : reverse_cuthill_mckee(device, a);
    if (size == 1) return rows;
    const Index* row = rows.data();
    const Index whole = a.rows / size * size;
    const Array<Index> firsts =
        select_where(device, a.rows, [=] KRYLITE_FN(Index k) { return row[k] % size == 0 && row[k] < whole; });
    const Index* first = firsts.data();
    return tabulate<Index>(device, a.rows,
                           [=] KRYLITE_FN(Index k) { return k < whole ? row[first[k / size]] + k % size : k; });
}

template <class T>
Stored<T> store_by_profile(const Device& device, const DeviceCsr<T>& a, const Profile& profile, const Options& options,
                           StorageReport& report) {
    const std::vector<StoragePlan> plans = plan_storage(profile, options);
    for (const StoragePlan& plan : plans) {
        if (Stored<T> stored = lay_out(device, a, plan)) {
            report = describe(*stored, plan, a.nonzeros());
            report.choices.emplace(storage_option::renumber.key, "none");
            return stored;
        }
    }
    throw bad_input(
        "storage.format {} does not suit this matrix: most of its entries lie outside what the format holds. "
        "Try storage.format=auto",
        storage_option::format.word_for(plans.front().format));
}

/// A matrix in a numbering of its own. Callers only ever see theirs.
template <class T>
struct InOwnOrder : StoredMatrix<T> {
    Stored<T> inner;
    Array<Index> order, place;
    Options options;
    Block<T> in, out;

    InOwnOrder(const Device& device, Stored<T> stored, Array<Index> rows, Options given)
        : inner(std::move(stored)),
          order(std::move(rows)),
          place(inverse_of(device, order)),
          options(std::move(given)) {
        make_room(device, 1);
    }

    void make_room(const Device& device, int columns) {
        in = device.block<T>({Index(order.size()), columns});
        out = device.block<T>(in.view.shape);
    }
    void reserve(const Device& device, int columns) override {
        make_room(device, columns);
        inner->reserve(device, columns);
    }

    Input<T> inner_product(const Device& device, Input<T> x) {
        gather(device, order.data(), x, in.view.slice(0, x.shape.columns));
        inner->apply(device, in.view.slice(0, x.shape.columns), out.view.slice(0, x.shape.columns));
        return out.view;
    }
    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        gather(device, place.data(), inner_product(device, x), y);
    }
    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        gather_and_dot(device, place.data(), inner_product(device, x), y, dots);
    }

    [[nodiscard]] DeviceCsr<T> to_csr(const Device& device) const override {
        return permute(device, inner->to_csr(device), place, place);
    }
    bool update_values(const Device& device, const DeviceCsr<T>& a) override {
        const DeviceCsr<T> renumbered = permute(device, a, order, order);
        if (inner->update_values(device, renumbered)) return true;
        StorageReport report;
        inner = store_as_numbered(device, renumbered, options, report);
        return true;
    }
};

}  // namespace

template <class T>
Stored<T> store_as_numbered(const Device& device, const DeviceCsr<T>& a, const Options& options,
                            StorageReport& report) {
    return store_by_profile(device, a, profile_for(device, a, options), options, report);
}

template <class T>
Renumbered<T> store_renumbered(const Device& device, const DeviceCsr<T>& a, const Options& options,
                               StorageReport& report, Renumbering if_auto, const std::function<int()>& node_size) {
    const Profile profile = profile_for(device, a, options);
    const std::optional<Renumbering> named = storage_option::renumber.choice<Renumbering>(options);
    const Renumbering renumbering = named.value_or(if_auto);
    const std::string word(storage_option::renumber.word_for(renumbering));
    const bool is_asked = named && named != Renumbering::none;
    if (is_asked && a.rows != a.columns) throw bad_input("storage.renumber={} needs a square matrix", word);
    const bool is_free = !named && storage_option::format.is_auto(options);
    if (is_asked || (is_free && is_badly_numbered(profile))) {
        const Array<Index> order = order_of_nodes(device, a, renumbering, node_size());
        const DeviceCsr<T> renumbered = permute(device, a, order, order);
        const Profile new_profile = profile_of(device, renumbered);
        if (is_asked || !is_badly_numbered(new_profile)) {
            Stored<T> stored = store_by_profile(device, renumbered, new_profile, options, report);
            report.choices[std::string(storage_option::renumber.key)] = word;
            report.notes.push_back(
                fmt::format("the matrix is stored in {} order; vectors keep their own",
                            renumbering == Renumbering::rcm ? "reverse Cuthill-McKee" : "clustered"));
            report.bytes += 2 * order.bytes();
            return {std::move(stored), renumbered, order};
        }
    }
    return {store_by_profile(device, a, profile, options, report), a, {}};
}

template <class T>
Stored<T> store(const Device& device, const DeviceCsr<T>& a, const Options& options, StorageReport& report) {
    Renumbered<T> laid_out = store_renumbered(device, a, options, report, Renumbering::rcm, [] { return 1; });
    if (laid_out.order.empty()) return std::move(laid_out.stored);
    return std::make_unique<InOwnOrder<T>>(device, std::move(laid_out.stored), laid_out.order, options);
}

template <class T>
Stored<T> store_as_csr(const Device& device, const DeviceCsr<T>& a) {
    return store_csr(device, a, {.format = StorageFormat::csr, .lanes = is_gpu ? lanes_for(a.mean_length(), 4) : 1});
}

template <class T>
Stored<T> store_for_part(const Device& device, const DeviceCsr<T>& a) {
    if (a.nonzeros() < (is_gpu ? 1'000'000 : 20'000)) return store_as_csr(device, a);
    StorageReport unheard;
    return store_as_numbered(device, a, Options{}, unheard);
}

template <class T>
Stored<T> store_in_place(const Device& device, const DeviceCsr<T>& a) {
    return lay_out(device, a, {.format = StorageFormat::csr, .kernel = StorageKernel::merge_path});
}

KRYLITE_INSTANTIATE(store)
KRYLITE_INSTANTIATE(store_as_numbered)
KRYLITE_INSTANTIATE(store_renumbered)
KRYLITE_INSTANTIATE(store_for_part)
KRYLITE_INSTANTIATE(store_as_csr)
KRYLITE_INSTANTIATE(store_in_place)

}  // namespace krylite::KRYLITE_DEVICE
