#include "apps/inspect/layouts.hpp"

#include <algorithm>
#include <optional>

#include "apps/run/stopwatch.hpp"
#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/matrix_data.hpp"

namespace krylite::app {
namespace {

namespace option = storage_option;
using enum StorageFormat;
using Keys = Options::Values;

constexpr std::string_view section = "storage.";
constexpr std::string_view format_key = option::format.key;
constexpr std::string_view kernel_key = option::kernel.key;

/// A layout of more times the CSR bytes than this is built only if it is named.
constexpr double most_growth = 10;

Keys csr_with(StorageKernel kernel) {
    Keys keys = variants_of(csr).front();
    keys.emplace(kernel_key, option::kernel.word_for(kernel));
    return keys;
}

Keys named_storage(const Options& options) {
    Keys named = options.values();
    std::erase_if(named, [](const auto& key) { return !key.first.starts_with(section) || key.second == "auto"; });
    return named;
}

std::vector<Keys> candidates(Keys named, bool with_kernels) {
    if (named.contains(kernel_key)) named.emplace(format_key, option::format.word_for(csr));
    std::vector<Keys> list;
    const auto consider = [&](Keys keys) {
        for (const auto& [key, value] : named) {
            if (keys.emplace(key, value).first->second != value) return;
        }
        list.push_back(std::move(keys));
    };
    if (with_kernels) {
        using enum StorageKernel;
        list.push_back(csr_with(cusparse));
        for (const StorageKernel kernel : {KRYLITE_OWN_CSR_KERNELS(KRYLITE_AS_LIST_ITEM)}) {
            if (kernel != sub_warp) consider(csr_with(kernel));
            for (int lanes = 2; kernel == sub_warp && lanes <= 16; lanes *= 2) {
                Keys keys = csr_with(kernel);
                keys.emplace(option::lanes.key, std::to_string(lanes));
                consider(keys);
            }
        }
    }
    consider(variants_of(csr).front());  // first, since the others are judged against it
    for (const StorageFormat format : {KRYLITE_STORAGE_FORMATS(KRYLITE_AS_LIST_ITEM)}) {
        if (format != csr) std::ranges::for_each(variants_of(format), consider);
    }
    return list;
}

/// ELL and dense can be vastly larger than CSR, and their size is known without building them.
template <class T>
std::optional<Layout> oversized(const Matrix<T>& a, Index longest_row, const Keys& keys) {
    const auto format = option::format.choice<StorageFormat>(Option::settle({}, keys));
    if (format != ell && format != dense) return std::nullopt;
    const auto nonzeros = double(a.nonzeros());
    const double places = double(a.rows()) * (format == ell ? longest_row : a.columns());
    const double bytes = places * double(sizeof(T) + (format == ell ? sizeof(Index) : 0));
    const double growth = bytes / csr_bytes<T>(a.rows() + 1.0, nonzeros);
    if (growth <= most_growth) return std::nullopt;
    const double padding = (places - nonzeros) / std::max(1.0, nonzeros);
    return Layout{
        {.choices = keys, .reason = {}, .notes = {}, .bytes = std::size_t(std::min(bytes, 0x1p63)), .padding = padding},
        fmt::format("it would take {:.0f} times the bytes of CSR", growth)};
}

/// Leaves `product` empty if the layout is refused.
template <class T>
Layout build(const Matrix<T>& a, const Keys& keys, std::optional<Product<T>>& product) {
    try {
        const Options options = Option::settle({}, keys);
        product.emplace(a, options);
        product.reset();  // the first set-up also loads code and grows the memory pool
        Stopwatch stopwatch(a.context());
        stopwatch.lap();
        product.emplace(a, options);
        const double seconds = stopwatch.lap();
        return {.storage = product->report(), .setup_seconds = seconds};
    } catch (const Error& refusal) {
        product.reset();
        return {{keys, {}, {}}, refusal.what()};
    }
}

}  // namespace

Options Layout::options() const { return Option::settle({}, storage.choices); }

std::string Layout::variant() const {
    std::string text;
    for (const auto& [key, value] : storage.choices) {
        if (key == format_key || key == kernel_key || value == "none") continue;
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", key.substr(section.size()), value);
    }
    return text;
}

template <class T>
void for_each_layout(const Matrix<T>& a, Index longest_row, const Options& options, Compare compare,
                     const LayoutVisitor<T>& visit) {
    const Keys named = named_storage(options);
    const Keys automatic = named.contains(format_key) || named.contains(kernel_key) ? Keys{} : named;
    const Keys choice = Product<T>(a, Option::settle({}, automatic)).report().choices;
    std::vector<Keys> list = candidates(named, compare == Compare::formats_and_kernels && a.context().name() != "cpu");
    list.insert(list.begin(), automatic);

    std::vector<Keys> seen;
    for (const Keys& keys : list) {
        std::optional<Product<T>> product;
        std::optional<Layout> layout = named.contains(format_key) ? std::nullopt : oversized(a, longest_row, keys);
        if (!layout) layout = build(a, keys, product);
        if (std::ranges::find(seen, layout->storage.choices) != seen.end()) continue;
        seen.push_back(layout->storage.choices);
        layout->chosen = layout->storage.choices == choice;
        visit(*layout, product ? &*product : nullptr);
    }
}

template void for_each_layout(const Matrix<double>&, Index, const Options&, Compare, const LayoutVisitor<double>&);
template void for_each_layout(const Matrix<ComplexDouble>&, Index, const Options&, Compare,
                              const LayoutVisitor<ComplexDouble>&);

}  // namespace krylite::app
