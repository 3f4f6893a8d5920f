#pragma once

#include <optional>

#include "apps/study/plan.hpp"

namespace krylite::study {

/// Spells out all that a row depends on: the options, the bytes of the input files, the build and the device.
class Fingerprints {
public:
    Fingerprints(const Procedure& procedure, std::string registry_version);

    /// Empty where that cannot be known: for a pipe, or the user's own code with no version.
    std::optional<std::string> of(const Options& options);

private:
    std::string procedure_;
    std::string registry_version_;
    std::map<std::string, std::string> devices_;
};

}  // namespace krylite::study
