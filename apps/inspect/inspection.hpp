// What `krylite inspect` finds: the matrix's statistics, and what each format makes of it.
#pragma once

#include "apps/inspect/layouts.hpp"
#include "apps/inspect/statistics.hpp"
#include "core/matrix_data.hpp"

namespace krylite::app {

struct Inspection {
    Statistics statistics;
    std::vector<Layout> layouts{};  ///< the first is what `auto` takes
};

Inspection inspect(const Context& context, AnyCsr matrix, const Options& options);

}  // namespace krylite::app
