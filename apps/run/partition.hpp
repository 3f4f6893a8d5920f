#pragma once

#include "apps/run/distribution.hpp"
#include "sparse/device_csr.hpp"

namespace krylite::app {

/// For one rank alone. If the even split of `distribution` cuts many entries and METIS finds a much better one, it
/// takes that. Groups of `node_size` rows stay together; with 1, the size is read off the pattern.
void improve_partition(Distribution& distribution, const on_cpu::PatternView& a, Index node_size,
                       std::vector<std::string>& notes);

}  // namespace krylite::app
