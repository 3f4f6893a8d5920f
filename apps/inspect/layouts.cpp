#include "apps/inspect/layouts.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "apps/run/stopwatch.hpp"
#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/matrix_data.hpp"
#include "core/text.hpp"

namespace krylite::app {
namespace {

using Keys = Options::Values;

constexpr std::string_view section = "storage.";
constexpr const char* format_key = "storage.format";
constexpr const char* kernel_key = "storage.kernel";

/// A layout of more times the CSR bytes than this is built only if it is named.
constexpr double most_growth = 10;

constexpr auto formats = std::to_array<std::string_view>(
    {"format=csr", "format=coo", "format=csc", "format=ell", "format=hyb", "format=dia values=full",
     "format=dia values=half", "format=dia values=table", "format=stencil values=full", "format=stencil values=half",
     "format=stencil values=table", "format=sell column_bits=32", "format=sell column_bits=16", "format=bsr",
     "format=dense"});
constexpr std::string_view vendor_kernel = "format=csr kernel=cusparse";
constexpr auto csr_kernels = std::to_array<std::string_view>(
    {"kernel=thread_per_row", "kernel=sub_warp lanes=2", "kernel=sub_warp lanes=4", "kernel=sub_warp lanes=8",
     "kernel=sub_warp lanes=16", "kernel=warp_per_row", "kernel=shared_row_tile", "kernel=shared_column_block",
     "kernel=prefetch", "kernel=work_queue", "kernel=merge_path"});

Keys keys_from(std::string_view text) {
    Keys keys;
    for (const std::string_view setting : split(text, " ")) {
        const std::vector<std::string_view> sides = split(setting, "=");
        keys.emplace(fmt::format("{}{}", section, sides[0]), sides[1]);
    }
    return keys;
}

std::string value_in(const Keys& keys, std::string_view key) {
    const auto found = keys.find(key);
    return found != keys.end() ? found->second : "auto";
}

Keys named_storage(const Options& options) {
    Keys named = options.values();
    std::erase_if(named, [](const auto& key) { return !key.first.starts_with(section) || key.second == "auto"; });
    return named;
}

std::vector<Keys> candidates(Keys named, bool with_kernels) {
    if (named.contains(kernel_key)) named.emplace(format_key, "csr");
    std::vector<Keys> list;
    const auto consider = [&](std::string_view text) {
        Keys keys = keys_from(text);
        for (const auto& [key, value] : named) {
            if (keys.emplace(key, value).first->second != value) return;
        }
        list.push_back(std::move(keys));
    };
    if (with_kernels) {
        list.push_back(keys_from(vendor_kernel));
        for (const std::string_view kernel : csr_kernels) consider(fmt::format("format=csr {}", kernel));
    }
    for (const std::string_view format : formats) consider(format);
    return list;
}

/// ELL and dense can be vastly larger than CSR, and their size is known without building them.
template <class T>
std::optional<Layout> oversized(const Matrix<T>& a, Index longest_row, const Keys& keys) {
    const std::string format = value_in(keys, format_key);
    if (format != "ell" && format != "dense") return std::nullopt;
    const auto nonzeros = double(a.nonzeros());
    const double places = double(a.rows()) * (format == "ell" ? longest_row : a.columns());
    const double bytes = places * double(sizeof(T) + (format == "ell" ? sizeof(Index) : 0));
    const double growth = bytes / csr_bytes<T>(a.rows() + 1.0, nonzeros);
    if (growth <= most_growth) return std::nullopt;
    return Layout{{keys, {}, {}, std::size_t(std::min(bytes, 0x1p63)), (places - nonzeros) / std::max(1.0, nonzeros)},
                  fmt::format("it would take {:.0f} times the bytes of CSR", growth)};
}

Options options_from(const Keys& keys) {
    Options options;
    for (const auto& [key, value] : keys) options.set(key, value);
    return options;
}

/// Leaves `product` empty if the layout is refused.
template <class T>
Layout build(const Matrix<T>& a, const Keys& keys, std::optional<Product<T>>& product) {
    try {
        const Options options = options_from(keys);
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

std::string Layout::format() const { return value_in(storage.choices, format_key); }
std::string Layout::kernel() const { return value_in(storage.choices, kernel_key); }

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
    const Keys choice = Product<T>(a, options_from(automatic)).report().choices;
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
