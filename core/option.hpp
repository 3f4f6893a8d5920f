// One configuration key, declared beside the code that reads it. Checks, help and reference all come from these.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "krylite/options.hpp"

namespace krylite {

struct Option {
    /// What the key takes besides its `words`.
    enum class Kind { word, integer, real, boolean, path, device };

    std::string_view key;
    Kind kind = Kind::word;
    std::string_view default_value;  ///< empty if there is none
    std::string_view words{};        ///< the names that it takes, as "auto|csr|ell"
    double low = 0;
    double high = std::numeric_limits<double>::max();
    std::string_view help;

    [[nodiscard]] bool is_set(const Options& options) const { return options.values().contains(key); }
    /// Values are checked and spelt canonically when they are set, so reading cannot fail.
    [[nodiscard]] std::string text(const Options& options) const;
    [[nodiscard]] bool is(const Options& options, std::string_view word) const { return text(options) == word; }
    /// `otherwise` stands for a word such as `auto`.
    [[nodiscard]] double real(const Options& options, double otherwise = 0) const;
    [[nodiscard]] int integer(const Options& options, int otherwise = 0) const {
        return static_cast<int>(real(options, otherwise));
    }
    [[nodiscard]] bool flag(const Options& options) const { return is(options, "true"); }

    /// `options`, with `choices` for those keys that are `auto` or not set.
    static Options settle(Options options, const Options::Values& choices);
};

using OptionTable = std::vector<Option>;

}  // namespace krylite
