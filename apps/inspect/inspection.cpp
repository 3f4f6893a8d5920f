#include "apps/inspect/inspection.hpp"

namespace krylite::app {
namespace {

template <class T>
Inspection inspect_typed(const Context& context, Csr<T> matrix, const Options& options) {
    Inspection found{statistics_of(matrix.view())};
    for_each_layout<T>({context, std::move(matrix)}, found.statistics.longest_row, options, Compare::formats,
                       [&](const Layout& layout, Product<T>*) { found.layouts.push_back(layout); });
    return found;
}

}  // namespace

Inspection inspect(const Context& context, AnyCsr matrix, const Options& options) {
    return std::visit([&](auto& a) { return inspect_typed(context, std::move(a), options); }, matrix);
}

}  // namespace krylite::app
