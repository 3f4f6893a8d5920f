// What `inspect` and `bench` print with --json. docs/program.md lists the fields.
#pragma once

#include "apps/inspect/inspection.hpp"
#include "apps/inspect/product_bench.hpp"

namespace krylite::app {

std::string inspection_json(const Inspection& inspection);

std::string bench_json(const ProductBench& bench);

}  // namespace krylite::app
