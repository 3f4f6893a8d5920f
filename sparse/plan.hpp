// The `storage` options, and the choice of format and kernel that follows from them.
#pragma once

#include <string>
#include <vector>

#include "core/option.hpp"
#include "sparse/profile.hpp"

namespace krylite {

constexpr int most_diagonals = 63;

struct StoragePlan {
    std::string format;
    std::string kernel;
    std::string values = "full";
    int lanes = 1;
    int block_threads = 256;
    Index ell_width = 0;
    std::vector<Index> diagonals{};  ///< column minus row, ascending

    double cost = 0;       ///< of one product, in bytes moved
    std::string reason{};  ///< why `auto` takes it
    /// The most entries that may fall outside the format's regular part, as a share of all.
    double irregular_share = 0.5;

    [[nodiscard]] Options::Values choices() const;
};

OptionTable storage_option_table();

/// The plans to try, best first. With a named format there is no other, and a named kernel must suit it.
std::vector<StoragePlan> plan_storage(const Profile& profile, const Options& options);

}  // namespace krylite
