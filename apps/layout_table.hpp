// The columns that the tables of `inspect` and `bench` share.
#pragma once

#include <algorithm>

#include "apps/inspect/layouts.hpp"
#include "core/error.hpp"

namespace krylite::app {

inline std::string layout_name(const Layout& layout) {
    const Options options = layout.options();
    std::string name = storage_option::format.text(options);
    const bool is_csr = storage_option::format.choice<StorageFormat>(options) == StorageFormat::csr;
    if (is_csr && storage_option::kernel.is_set(options)) name += ' ' + storage_option::kernel.text(options);
    if (const std::string variant = layout.variant(); !variant.empty()) name += ' ' + variant;
    return name;
}

/// Prints a row for each layout: its name, bytes and padding, and then `more(row)` or why it was skipped.
inline void print_layouts(const std::vector<Layout>& layouts, std::string_view more_headings,
                          const std::function<std::string(std::size_t)>& more) {
    std::size_t width = std::string_view("layout").size();
    for (const Layout& layout : layouts) width = std::max(width, layout_name(layout).size());
    fmt::print("\n  {:{}} {:>10} {:>9}{}\n", "layout", width, "bytes", "padding", more_headings);
    for (std::size_t row = 0; row < layouts.size(); ++row) {
        const Layout& layout = layouts[row];
        const double padding = layout.storage.padding;
        const bool sized = layout.skipped.empty() || layout.storage.bytes > 0;
        const std::string padding_text =
            padding < 10 ? fmt::format("{:.1f}%", 100 * padding) : fmt::format("{:.0f}x", padding);
        fmt::print("{} {:{}} {:>10} {:>9}{}\n", layout.chosen ? '*' : ' ', layout_name(layout), width,
                   sized ? byte_text(double(layout.storage.bytes)) : "-", sized ? padding_text : "-",
                   layout.skipped.empty() ? more(row) : "  skipped: " + layout.skipped);
    }
    fmt::print("\n");
    for (const Layout& layout : layouts) {
        if (layout.chosen) fmt::print("* auto takes {}: {}\n", layout_name(layout), layout.storage.reason);
        for (const std::string& note : layout.storage.notes) fmt::print("  {}: {}\n", layout_name(layout), note);
    }
}

}  // namespace krylite::app
